package outbox.conformance.driver;

/** Your sender. Several threads send at once, and sends still come after a close. */
public interface Adapter {
  /** What {@link #close} reaches. */
  enum Closes {
    SENDER,
    /** Only the framework that owns the sender's client. The sender is not told. */
    CONTAINER,
    NOTHING
  }

  /** Returns only once your sender has. */
  void send(Message message) throws Exception;

  /** Leave it out if your sender has none. The checks of closing are then left out. */
  default void close() throws Exception {}

  default Closes closes() throws Exception {
    boolean inherited = getClass().getMethod("close").getDeclaringClass() == Adapter.class;
    return inherited ? Closes.NOTHING : Closes.SENDER;
  }
}
