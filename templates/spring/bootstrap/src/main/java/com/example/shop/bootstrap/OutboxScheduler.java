package com.example.shop.bootstrap;

import com.example.shop.application.OutboxRelay;
import org.springframework.scheduling.annotation.Scheduled;

class OutboxScheduler {
  private final OutboxRelay relay;

  OutboxScheduler(OutboxRelay relay) {
    this.relay = relay;
  }

  /** Spring logs what a pass throws, and runs the next one. */
  @Scheduled(fixedDelayString = "${outbox.poll-interval}")
  public void poll() {
    relay.runOnce();
  }
}
