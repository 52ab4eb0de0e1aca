package com.example.shop.application;

/** Fail-open: a failure is logged, and the caller goes on. */
public interface MessagePublisher {
  void publish(String correlationId, String payload);
}
