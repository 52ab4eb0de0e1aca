package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.UUID;

/** Writes a payload once, validates those bytes, and ends the envelope with them. */
public record EnvelopeEncoder(JsonLimits limits) {
  public record Header(
      UUID eventId,
      Instant occurredAt,
      String tenant,
      String aggregateType,
      String aggregateId,
      String correlationId) {}

  public record Encoded(byte[] envelope, byte[] payload) {}

  private static final ObjectMapper JSON =
      JsonMapper.builder().disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE).build();

  public Encoded encode(Catalog catalog, Object payload, Header header) {
    Contract contract = catalog.contractOf(payload);
    byte[] bytes = write(new Snapshot(limits).of(payload, limits.depth()));
    catalog.registry.validate(contract.schemaId, bytes, limits);
    ObjectNode envelope =
        JSON.createObjectNode()
            .put("envelopeVersion", 1)
            .put("contractId", contract.id())
            .put("contractVersion", contract.version())
            .put("schemaId", contract.schemaId)
            .put("schemaSha256", contract.source.schema().sha256())
            .put("destination", contract.destination())
            .put("eventId", header.eventId().toString())
            .put("occurredAt", header.occurredAt().toString())
            .put("tenant", limits.checked(header.tenant()))
            .put("aggregateType", limits.checked(header.aggregateType()))
            .put("aggregateId", limits.checked(header.aggregateId()))
            .put("correlationId", limits.checked(header.correlationId()))
            .putRawValue("payload", new RawValue(Utf8.decode(bytes)));
    byte[] whole = write(envelope);
    require(whole.length <= limits.envelopeBytes(), "the envelope is too large");
    return new Encoded(whole, bytes);
  }

  private static byte[] write(JsonNode tree) {
    try {
      return Utf8.encode(JSON.writeValueAsString(tree));
    } catch (JsonProcessingException notForATree) {
      throw new UncheckedIOException(notForATree);
    }
  }
}
