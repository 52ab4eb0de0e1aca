package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import java.util.List;

/** What a pipeline with acknowledgement proven from end to end would need, and what exists. */
public record Card(String id, String role, boolean implemented) {
  public static final List<Card> ALL =
      List.of(
          new Card("contract-catalog.v1", "catalog", true),
          new Card("closed-schema-registry.v1", "validation", true),
          new Card("deterministic-envelope.v1", "encoding", true),
          new Card("partition-key.v1", "partitioning", true),
          new Card("destination-binding.v1", "routing", true),
          new Card("envelope-append.v1", "append", false),
          new Card("ordered-envelope-relay.v1", "relay", false),
          new Card("acknowledged-publish.v1", "publishing", false),
          new Card("topic-attestation.v1", "topology", false),
          new Card("authenticated-transport.v1", "security", false),
          new Card("consumer-inbox.v1", "consumption", false));

  static Card selected(String id, String role) {
    Card card = ALL.stream().filter(one -> one.id.equals(id)).findFirst().orElse(null);
    require(card != null, "there is no card " + id);
    require(card.role.equals(role), id + " has another role");
    return card;
  }
}
