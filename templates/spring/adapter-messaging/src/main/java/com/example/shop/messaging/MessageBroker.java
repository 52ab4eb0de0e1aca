package com.example.shop.messaging;

public interface MessageBroker {
  String brokerId();

  /** Returns once the broker has the message. The key may be null. */
  void send(String topic, String key, String value);
}
