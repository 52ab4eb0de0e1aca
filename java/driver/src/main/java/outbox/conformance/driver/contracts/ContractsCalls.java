package outbox.conformance.driver.contracts;

import java.util.List;

/**
 * Turns the suite's requests into calls on your wire contracts, and judges nothing. Implement any
 * of {@link CatalogCalls}, {@link EncoderCalls}, {@link RegistryCalls} and {@link EvidenceCalls}.
 * The checks of the others are not run.
 */
public interface ContractsCalls {
  record Limits(
      int depth,
      int stringCharacters,
      int stringBytes,
      int arrayLength,
      int objectSize,
      int numberCharacters,
      int payloadBytes,
      int envelopeBytes) {}

  /** The digest may be wrong on purpose. Pass it on. */
  record SchemaBytes(byte[] bytes, String sha256) {}

  /** The type is one of {@link #payloads}. The field order may be wrong on purpose. */
  record Offer(
      String id,
      int version,
      String destination,
      Class<? extends Record> type,
      List<String> fieldOrder,
      SchemaBytes schema) {}

  /** Your own. The suite probes one past each. */
  Limits limits();

  /**
   * The class that holds the suite's payload types as records, written as yours must be: Order,
   * Line, Note, MapNote, RawNote, AnyNote, LookAlike and SelfWriting.
   */
  Class<?> payloads();

  /** Whether your code throws this to say no on purpose. Anything else fails the check. */
  boolean isRefusal(Exception thrown);
}
