package com.example.shop.domain;

import java.time.Duration;

/** Doubles the delay after each attempt, up to about a thousand times the first. */
public record RetryPolicy(int maxAttempts, Duration firstDelay) {
  public boolean isLast(int attempt) {
    return attempt >= maxAttempts;
  }

  public Duration delayAfter(int attempt) {
    return firstDelay.multipliedBy(1L << Math.min(attempt - 1, 10));
  }
}
