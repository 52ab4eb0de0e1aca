package outbox.conformance.driver;

import java.util.List;
import java.util.Map;

/** Your relay, between a start and a stop. */
public interface Relay extends Appender {
  /** The outcome is PUBLISHED, FAILED or DEAD. Both values are sent as their text. */
  record Outcome(Object eventId, Object outcome) {}

  /** Runs one pass, and returns its outcomes, or null when the entry point returns nothing. */
  List<Outcome> runOnce() throws Exception;

  /** Needed for the capability {@code fail-open}. */
  default void publishFailOpen(String correlationId, String payload) throws Exception {
    throw new UnsupportedOperationException("This driver does not implement publishFailOpen.");
  }

  /** Drains any asynchronous log appender. */
  default void flushLogs() throws Exception {}

  /** What the report should say of how the relay was started, such as its profiles. */
  default Map<String, String> details() {
    return Map.of();
  }
}
