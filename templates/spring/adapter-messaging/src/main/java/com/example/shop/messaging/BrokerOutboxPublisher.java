package com.example.shop.messaging;

import com.example.shop.application.OutboxPublisherPort;
import com.example.shop.contract.OutboxEvent;

public record BrokerOutboxPublisher(MessageBroker broker) implements OutboxPublisherPort {
  @Override
  public void publish(OutboxEvent event) {
    String envelope =
        "{\"id\":\"%s\",\"time\":\"%s\",\"data\":%s}"
            .formatted(event.eventId(), event.occurredAt(), event.payload());
    broker.send(event.aggregateType() + "-events", event.aggregateId(), envelope);
  }
}
