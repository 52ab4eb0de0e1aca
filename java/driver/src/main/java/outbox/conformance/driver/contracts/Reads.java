package outbox.conformance.driver.contracts;

import java.util.concurrent.atomic.AtomicInteger;

/** Counts the reads of a value that changes once it has been read. */
public final class Reads {
  private static volatile Reads ofReference;

  private final AtomicInteger count = new AtomicInteger();

  Reads() {}

  /** The accessor of {@code Order.reference} returns this. */
  public static String watch(String reference) {
    Reads reads = ofReference;
    return reads == null || reads.next() == 1 ? reference : "changed";
  }

  /** Null ends the watch. */
  static void countReferenceIn(Reads reads) {
    ofReference = reads;
  }

  int next() {
    return count.incrementAndGet();
  }

  int count() {
    return count.get();
  }
}
