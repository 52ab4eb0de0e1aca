package com.example.shop.contract;

import java.time.Instant;
import java.util.UUID;

/** An event on its way out. The payload is JSON text. */
public record OutboxEvent(
    UUID eventId,
    String eventType,
    String aggregateType,
    String aggregateId,
    String correlationId,
    String idempotencyKey,
    Instant occurredAt,
    String payload) {}
