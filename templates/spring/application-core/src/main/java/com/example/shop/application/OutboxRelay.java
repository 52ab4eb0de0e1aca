package com.example.shop.application;

import com.example.shop.application.OutboxStorePort.Claim;
import com.example.shop.domain.RetryPolicy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

public final class OutboxRelay {
  public record Settings(int batchSize, Duration inFlightTimeout, RetryPolicy retries) {}

  private final OutboxStorePort store;
  private final OutboxPublisherPort publisher;
  private final OutboxRelayFailureReportPort reporter;
  private final Clock clock;
  private final Settings settings;

  public OutboxRelay(
      OutboxStorePort store,
      OutboxPublisherPort publisher,
      OutboxRelayFailureReportPort reporter,
      Clock clock,
      Settings settings) {
    this.store = store;
    this.publisher = publisher;
    this.reporter = reporter;
    this.clock = clock;
    this.settings = settings;
  }

  public void runOnce() {
    Instant claimedAt = now();
    Duration lease = settings.inFlightTimeout();
    for (Claim claim : store.claim(settings.batchSize(), claimedAt, claimedAt.minus(lease))) {
      // The rest of the batch may be another worker's by now.
      if (now().isAfter(claimedAt.plus(lease)) || !relay(claim)) return;
    }
  }

  /** Returns whether the claim still held. */
  private boolean relay(Claim claim) {
    try {
      publisher.publish(claim.event());
    } catch (RuntimeException cause) {
      boolean last = settings.retries().isLast(claim.attempt());
      return last ? deadLetter(claim, cause) : retryLater(claim, cause);
    }
    return store.markPublished(claim);
  }

  private boolean retryLater(Claim claim, RuntimeException cause) {
    Instant next = now().plus(settings.retries().delayAfter(claim.attempt()));
    if (!store.markFailed(claim, next)) return false;
    report(OutboxRelayFailureReport.retryableFailure(claim.event(), claim.attempt(), next, cause));
    return true;
  }

  private boolean deadLetter(Claim claim, RuntimeException cause) {
    if (!store.markDead(claim)) return false;
    report(OutboxRelayFailureReport.deadLetter(claim.event(), claim.attempt(), cause));
    return true;
  }

  private void report(OutboxRelayFailureReport report) {
    try {
      reporter.report(report);
    } catch (RuntimeException ignored) {
      // The row already says what happened, and the rest of the batch is waiting.
    }
  }

  private Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.MICROS);
  }
}
