package com.example.shop.application;

import com.example.shop.contract.OutboxEvent;

public interface OutboxAppendPort {
  /** Joins the caller's transaction. */
  void append(OutboxEvent event);
}
