package outbox.conformance.rules;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import outbox.conformance.rules.Verdict.Fault;

final class SingleReporter {
  private SingleReporter() {}

  static Verdict judge(Codebase codebase) {
    String port = codebase.port.getSimpleName();
    String expected =
        "exactly one production implementation of " + port + ", outside the composition root";
    // Two references to one method are one implementation.
    Map<String, Reporters.Reporter> found = new LinkedHashMap<>();
    for (Reporters.Reporter one : Reporters.all(codebase)) {
      found.putIfAbsent(
          one.type() == null ? one.lambda().lambda().toString() : one.type().getName(), one);
    }
    List<Place> all = found.values().stream().map(Reporters.Reporter::at).toList();
    List<Fault> faults = new ArrayList<>();
    for (Reporters.Reporter one : found.values()) {
      if (found.size() > 1) {
        faults.add(
            new Fault(
                one.at(),
                all,
                expected,
                one.name() + " is one of several implementations",
                "Keep one. Move any other into test code."));
      }
      if (codebase.inRoot(one.home())) {
        faults.add(
            new Fault(
                one.at(),
                expected,
                "the composition root implements the port: " + one.name(),
                "Move the implementation to an adapter."));
      }
    }
    if (found.isEmpty()) {
      faults.add(
          new Fault(
              Place.of(codebase.port),
              expected,
              "no production class implements " + port,
              "Implement the port in an adapter, and include that module in classes."));
    }
    return new Verdict(
        faults,
        "Of %d classes, only %s implements %s"
            .formatted(
                codebase.classes.size(),
                found.values().stream()
                    .map(Reporters.Reporter::name)
                    .collect(Collectors.joining(", ")),
                port));
  }
}
