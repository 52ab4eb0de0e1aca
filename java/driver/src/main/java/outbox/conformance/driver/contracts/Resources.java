package outbox.conformance.driver.contracts;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the threads that this thread makes, and the files and sockets that are newly open. */
final class Resources implements AutoCloseable {
  /** What the JVM opens as it loads classes, and what listing the open files does. */
  private static final String THE_JVMS = ".*\\.(jar|so|jsa)|.*/lib/modules|/(dev|proc|sys)/.*";

  private final AtomicInteger threads = new AtomicInteger();
  private final Set<String> openBefore = open();

  /** Every new thread inherits from this, so one that has already ended is counted too. */
  private final ThreadLocal<Boolean> counter =
      new InheritableThreadLocal<>() {
        @Override
        protected Boolean childValue(Boolean inherited) {
          threads.incrementAndGet();
          return inherited;
        }
      };

  Resources() {
    counter.set(true);
  }

  int count() {
    Set<String> opened = open();
    opened.removeAll(openBefore);
    return threads.get() + opened.size();
  }

  @Override
  public void close() {
    counter.remove();
  }

  /** Only Linux says what each descriptor is. Elsewhere this is empty. */
  private static Set<String> open() {
    Set<String> open = new HashSet<>();
    for (File descriptor :
        Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
      try {
        String target = Files.readSymbolicLink(descriptor.toPath()).toString();
        if (!target.matches(THE_JVMS)) open.add(descriptor.getName() + " " + target);
      } catch (IOException closedSince) {
        // It holds nothing now.
      }
    }
    return open;
  }
}
