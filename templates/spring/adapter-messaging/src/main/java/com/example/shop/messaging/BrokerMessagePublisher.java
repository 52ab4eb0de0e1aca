package com.example.shop.messaging;

import com.example.shop.application.MessagePublisher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

public record BrokerMessagePublisher(MessageBroker broker) implements MessagePublisher {
  private static final Logger log = LoggerFactory.getLogger(BrokerMessagePublisher.class);

  @Override
  public void publish(String correlationId, String payload) {
    try {
      broker.send("notifications", null, payload);
    } catch (RuntimeException failure) {
      log.atWarn().addKeyValue("correlation_id", correlationId).log("A message was dropped");
    }
  }
}
