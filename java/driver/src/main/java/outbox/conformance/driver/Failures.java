package outbox.conformance.driver;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;

/** An exception as the suite gets it. */
final class Failures {
  private Failures() {}

  /** The root cause comes first: reports show only the beginning, and frameworks wrap deeply. */
  static String summary(Throwable failure) {
    return chain(failure).stream().map(Throwable::toString).collect(joining("; wrapped in "));
  }

  static String stackTrace(Throwable failure) {
    var text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  /** From the root cause outward. Causes may form a loop. */
  static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (var each = failure; each != null && !chain.contains(each); each = each.getCause()) {
      chain.add(0, each);
    }
    return chain;
  }
}
