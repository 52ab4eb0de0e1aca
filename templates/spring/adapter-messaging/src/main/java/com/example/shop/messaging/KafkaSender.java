package com.example.shop.messaging;

/** The seam through which the Kafka broker takes its client. */
public interface KafkaSender {
  void send(String topic, String key, String value);
}
