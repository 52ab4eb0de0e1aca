package outbox.conformance.driver.contracts;

import java.time.Instant;
import java.util.UUID;

/** Your encoder and parser. */
public interface EncoderCalls extends ContractsCalls {
  record Metadata(
      UUID eventId,
      Instant occurredAt,
      String tenant,
      String aggregateType,
      String aggregateId,
      String correlationId) {}

  /** The payload is the very bytes that your validator was given. */
  record Bytes(byte[] envelope, byte[] payload) {}

  /**
   * Compiles a catalog of this one contract, and encodes the payload, whose type may be wrong on
   * purpose.
   *
   * @param limits are yours, or lower where no record could pass those. They are for the payload
   *     alone: a schema that they refused would hide a limit that is missing.
   */
  Bytes encode(Offer contract, Object payload, Metadata metadata, Limits limits) throws Exception;

  /** Returns what was read, as JSON text. */
  String parsePayload(byte[] bytes) throws Exception;

  String parseEnvelope(byte[] bytes) throws Exception;
}
