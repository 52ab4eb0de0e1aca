package com.example.shop.messaging;

import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.stereotype.Component;

@Component
@ConditionalOnProperty(name = "messaging.broker", havingValue = "kafka")
record KafkaMessageBroker(KafkaSender sender) implements MessageBroker {
  @Override
  public String brokerId() {
    return "kafka";
  }

  @Override
  public void send(String topic, String key, String value) {
    sender.send(topic, key, value);
  }
}
