package outbox.conformance.driver;

/** Your sender. Several threads send at once, and sends still come after a close. */
public interface Adapter {
  /** Returns only once your sender has. */
  void send(Message message) throws Exception;

  void close() throws Exception;
}
