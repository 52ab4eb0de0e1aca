package com.example.shop.persistence;

import com.example.shop.application.OutboxAppendPort;
import com.example.shop.application.OutboxStorePort;
import com.example.shop.contract.OutboxEvent;
import com.example.shop.persistence.OutboxRow.Status;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

@Repository
class JpaOutboxStore implements OutboxAppendPort, OutboxStorePort {
  private final EntityManager entities;
  private final OutboxRows rows;

  JpaOutboxStore(EntityManager entities, OutboxRows rows) {
    this.entities = entities;
    this.rows = rows;
  }

  @Override
  @Transactional(propagation = Propagation.MANDATORY)
  public void append(OutboxEvent event) {
    entities.persist(new OutboxRow(event));
  }

  @Override
  @Transactional
  public List<Claim> claim(int limit, Instant now, Instant claimedBefore) {
    var ids = rows.lockDue(limit, now, claimedBefore).stream().map(OutboxRow::eventId).toList();
    if (ids.isEmpty()) return List.of();
    UUID token = UUID.randomUUID();
    rows.claim(ids, now, token);
    return rows.findByEventIdInOrderByOccurredAt(ids).stream()
        .map(row -> row.asClaim(token))
        .toList();
  }

  @Override
  @Transactional
  public boolean markPublished(Claim claim) {
    return finish(claim, Status.PUBLISHED, null);
  }

  @Override
  @Transactional
  public boolean markFailed(Claim claim, Instant nextAttemptAt) {
    return finish(claim, Status.FAILED, nextAttemptAt);
  }

  @Override
  @Transactional
  public boolean markDead(Claim claim) {
    return finish(claim, Status.DEAD, null);
  }

  private boolean finish(Claim claim, Status outcome, Instant nextAttemptAt) {
    var held = rows.findByEventIdAndClaimToken(claim.event().eventId(), claim.token());
    held.ifPresent(row -> row.finish(outcome, nextAttemptAt));
    return held.isPresent();
  }
}
