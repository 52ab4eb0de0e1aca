package com.example.shop.application;

import com.example.shop.contract.OutboxEvent;

/** Fail-closed: a failure reaches the caller. */
public interface OutboxPublisherPort {
  void publish(OutboxEvent event);
}
