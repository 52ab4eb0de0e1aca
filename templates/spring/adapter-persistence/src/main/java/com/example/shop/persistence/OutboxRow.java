package com.example.shop.persistence;

import com.example.shop.application.OutboxStorePort.Claim;
import com.example.shop.contract.OutboxEvent;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import java.util.UUID;
import org.hibernate.annotations.DynamicUpdate;

@Entity
@DynamicUpdate
@Table(name = "outbox_event")
class OutboxRow {
  enum Status {
    PENDING,
    IN_FLIGHT,
    PUBLISHED,
    FAILED,
    DEAD
  }

  @Id private UUID eventId;
  private String eventType;
  private String aggregateType;
  private String aggregateId;
  private String correlationId;
  private String idempotencyKey;
  private Instant occurredAt;
  private String payload;

  @Enumerated(EnumType.STRING)
  private Status status = Status.PENDING;

  private int attemptCount;
  private Instant nextAttemptAt;
  private Instant claimedAt;
  private UUID claimToken;

  protected OutboxRow() {}

  OutboxRow(OutboxEvent event) {
    eventId = event.eventId();
    eventType = event.eventType();
    aggregateType = event.aggregateType();
    aggregateId = event.aggregateId();
    correlationId = event.correlationId();
    idempotencyKey = event.idempotencyKey();
    occurredAt = event.occurredAt();
    payload = event.payload();
  }

  UUID eventId() {
    return eventId;
  }

  Claim asClaim(UUID token) {
    var event =
        new OutboxEvent(
            eventId,
            eventType,
            aggregateType,
            aggregateId,
            correlationId,
            idempotencyKey,
            occurredAt,
            payload);
    return new Claim(event, attemptCount, token);
  }

  void finish(Status outcome, Instant next) {
    status = outcome;
    nextAttemptAt = next;
    claimToken = null;
  }
}
