package outbox.conformance.junit;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Implement this in a test class, and each check of the nearest config is a test. */
public interface OutboxConformance {
  /**
   * More arguments for {@code outbox-conformance run}, such as {@code --profile strict}. The system
   * properties outbox.profile, outbox.only and outbox.seed add theirs.
   */
  default List<String> arguments() {
    return List.of();
  }

  @TestFactory
  default Stream<DynamicTest> outboxConformance() throws Exception {
    return new SuiteRun(getClass(), arguments()).tests();
  }
}
