package com.example.shop.persistence;

import jakarta.persistence.LockModeType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.NativeQuery;
import org.springframework.data.repository.Repository;

interface OutboxRows extends Repository<OutboxRow, UUID> {
  // Under stale statistics, NOT EXISTS would compare every unsent row with every other.
  @NativeQuery(
      """
      SELECT * FROM outbox_event e
      WHERE (status = 'PENDING'
          OR status = 'FAILED' AND next_attempt_at <= :now
          OR status = 'IN_FLIGHT' AND claimed_at < :claimedBefore)
        AND occurred_at <= (
          SELECT min(unsent.occurred_at) FROM outbox_event unsent
          WHERE unsent.aggregate_type = e.aggregate_type AND unsent.aggregate_id = e.aggregate_id
            AND unsent.status IN ('PENDING', 'IN_FLIGHT', 'FAILED'))
      ORDER BY coalesce(next_attempt_at, occurred_at) LIMIT :limit
      FOR UPDATE SKIP LOCKED
      """)
  List<OutboxRow> lockDue(int limit, Instant now, Instant claimedBefore);

  @Modifying(clearAutomatically = true)
  @NativeQuery(
      """
      UPDATE outbox_event
      SET status = 'IN_FLIGHT', attempt_count = attempt_count + 1, claimed_at = :now, claim_token = :token
      WHERE event_id IN :ids
      """)
  void claim(List<UUID> ids, Instant now, UUID token);

  List<OutboxRow> findByEventIdInOrderByOccurredAt(List<UUID> ids);

  @Lock(LockModeType.PESSIMISTIC_WRITE)
  Optional<OutboxRow> findByEventIdAndClaimToken(UUID eventId, UUID claimToken);
}
