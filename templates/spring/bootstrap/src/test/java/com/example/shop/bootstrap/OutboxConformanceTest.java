package com.example.shop.bootstrap;

import com.example.shop.application.MessagePublisher;
import com.example.shop.application.OutboxAppendPort;
import com.example.shop.application.OutboxRelayFailureReportPort;
import com.example.shop.contract.OutboxEvent;
import com.example.shop.messaging.KafkaSender;
import com.example.shop.messaging.MessageBroker;
import outbox.conformance.driver.Settings;
import outbox.conformance.junit.OutboxConformance;
import outbox.conformance.spring.SpringDriver;

class OutboxConformanceTest implements OutboxConformance {
  public static void main(String[] args) throws Exception {
    SpringDriver.of(ShopApplication.class)
        .profiles("prod")
        .rows("SELECT event_id, status, attempt_count, next_attempt_at FROM outbox_event")
        .properties("outbox")
        .property("messaging.broker", Settings::selectedBroker)
        .broker(MessageBroker.class)
        .reporter(OutboxRelayFailureReportPort.class)
        .append(OutboxAppendPort.class, (outbox, e) -> outbox.append(e.as(OutboxEvent.class)))
        .failOpen(MessagePublisher.class, MessagePublisher::publish)
        .kafkaSender(KafkaSender.class, (to, m) -> to.send(m.topic(), m.keyText(), m.valueText()))
        .serve(args);
  }
}
