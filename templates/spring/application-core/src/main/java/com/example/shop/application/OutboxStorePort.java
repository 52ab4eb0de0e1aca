package com.example.shop.application;

import com.example.shop.contract.OutboxEvent;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** Each call has committed when it returns. A mark is false when the claim was taken over. */
public interface OutboxStorePort {
  record Claim(OutboxEvent event, int attempt, UUID token) {}

  List<Claim> claim(int limit, Instant now, Instant claimedBefore);

  boolean markPublished(Claim claim);

  boolean markFailed(Claim claim, Instant nextAttemptAt);

  boolean markDead(Claim claim);
}
