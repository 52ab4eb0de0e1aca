package com.example.shop.messaging;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;

@Component
class KafkaTemplateSender implements KafkaSender, DisposableBean {
  private final KafkaTemplate<String, String> kafka;
  private volatile boolean closed;

  KafkaTemplateSender(KafkaTemplate<String, String> kafka) {
    this.kafka = kafka;
    // The default listener logs the payload of a failed send.
    kafka.setProducerListener(null);
  }

  @Override
  public void send(String topic, String key, String value) {
    // The template would open a new producer, which nothing would close.
    if (closed) throw new IllegalStateException("The Kafka sender is closed.");
    kafka.send(topic, key, value).join();
  }

  @Override
  public void destroy() {
    closed = true;
  }
}
