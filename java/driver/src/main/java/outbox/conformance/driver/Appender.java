package outbox.conformance.driver;

import java.util.List;

/** Your append path. */
public interface Appender {
  /**
   * Appends the events in one transaction, and calls {@code beforeCommit} as the last thing inside
   * it. That call blocks while the suite keeps the transaction open, and throws to roll it back.
   */
  void append(List<Event> events, Runnable beforeCommit) throws Exception;

  /** Closes the connections. */
  default void stop() throws Exception {}
}
