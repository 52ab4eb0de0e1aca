package com.example.shop.application;

public interface OutboxRelayFailureReportPort {
  void report(OutboxRelayFailureReport report);
}
