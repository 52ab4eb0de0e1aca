package com.example.shop.application;

import com.example.shop.contract.OutboxEvent;
import java.time.Instant;
import java.util.stream.Stream;

public record OutboxRelayFailureReport(
    Code code,
    String eventId,
    String eventType,
    String aggregateId,
    String correlationId,
    int attemptCount,
    Instant nextAttemptAt,
    RuntimeException cause) {

  public enum Code {
    OUTBOX_PUBLISH_FAILED,
    OUTBOX_DEAD_LETTER
  }

  public OutboxRelayFailureReport {
    require(code != null && cause != null, "a code and a cause");
    require(
        Stream.of(eventId, eventType, aggregateId, correlationId)
            .allMatch(id -> id != null && !id.isBlank()),
        "identifiers that are not blank");
    require(attemptCount >= 1, "at least one attempt");
    require(
        (nextAttemptAt == null) == (code == Code.OUTBOX_DEAD_LETTER),
        "a next attempt on retries only");
  }

  public static OutboxRelayFailureReport retryableFailure(
      OutboxEvent event, int attemptCount, Instant nextAttemptAt, RuntimeException cause) {
    return of(Code.OUTBOX_PUBLISH_FAILED, event, attemptCount, nextAttemptAt, cause);
  }

  public static OutboxRelayFailureReport deadLetter(
      OutboxEvent event, int attemptCount, RuntimeException cause) {
    return of(Code.OUTBOX_DEAD_LETTER, event, attemptCount, null, cause);
  }

  private static OutboxRelayFailureReport of(
      Code code,
      OutboxEvent event,
      int attemptCount,
      Instant nextAttemptAt,
      RuntimeException cause) {
    return new OutboxRelayFailureReport(
        code,
        event.eventId().toString(),
        event.eventType(),
        event.aggregateId(),
        event.correlationId(),
        attemptCount,
        nextAttemptAt,
        cause);
  }

  private static void require(boolean condition, String what) {
    if (!condition) throw new IllegalArgumentException("A failure report needs " + what);
  }
}
