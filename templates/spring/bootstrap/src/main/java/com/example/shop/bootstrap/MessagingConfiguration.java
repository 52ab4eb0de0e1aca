package com.example.shop.bootstrap;

import com.example.shop.application.MessagePublisher;
import com.example.shop.application.OutboxPublisherPort;
import com.example.shop.application.OutboxRelayFailureReportPort;
import com.example.shop.messaging.BrokerMessagePublisher;
import com.example.shop.messaging.BrokerOutboxPublisher;
import com.example.shop.messaging.MessageBroker;
import com.example.shop.messaging.Slf4jFailureReporter;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Binds both publishers and the reporter from the `messaging.broker` setting. */
@Configuration(proxyBeanMethods = false)
class MessagingConfiguration {
  /** Null when messaging is off. */
  private final MessageBroker broker;

  MessagingConfiguration(
      @Value("${messaging.broker:}") String setting, Optional<MessageBroker> supplied) {
    String suppliedId = supplied.map(MessageBroker::brokerId).orElse("missing");
    if (!setting.isBlank() && (supplied.isEmpty() || !suppliedId.equals(setting))) {
      throw new IllegalStateException(
          "messaging.broker is " + setting + ", but the MessageBroker bean is " + suppliedId);
    }
    broker = setting.isBlank() ? null : supplied.get();
  }

  @Bean
  OutboxPublisherPort outboxPublisher() {
    return broker == null ? event -> refuse() : new BrokerOutboxPublisher(broker);
  }

  @Bean
  MessagePublisher messagePublisher() {
    return broker == null ? (id, payload) -> refuse() : new BrokerMessagePublisher(broker);
  }

  @Bean
  OutboxRelayFailureReportPort failureReporter() {
    return new Slf4jFailureReporter(broker == null ? "disabled" : broker.brokerId());
  }

  private static void refuse() {
    throw new IllegalStateException("Messaging is disabled: set messaging.broker");
  }
}
