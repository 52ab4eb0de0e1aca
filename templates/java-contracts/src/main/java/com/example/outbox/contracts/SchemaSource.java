package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import com.fasterxml.jackson.databind.JsonNode;

/** A schema's bytes, and the SHA-256 that was committed beside them. */
public record SchemaSource(byte[] bytes, String sha256) {
  JsonNode verified() {
    require(Digest.of(bytes).equals(sha256), "a schema does not match its SHA-256");
    return new StrictParser(JsonLimits.DEFAULT).payload(bytes);
  }

  String id() {
    return verified().path("$id").asText();
  }
}
