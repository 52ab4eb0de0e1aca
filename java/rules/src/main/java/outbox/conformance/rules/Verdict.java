package outbox.conformance.rules;

import java.util.Collection;
import java.util.List;

/**
 * What one rule found, how much it examined and which classes it lacked, or why it does not apply.
 */
record Verdict(List<Fault> faults, String summary, Collection<String> unread, String leftOut) {
  /**
   * {@code observed} is also the baseline key, so it holds nothing that changes when lines move.
   */
  record Fault(Place at, List<Place> via, String expected, String observed, String fix) {
    Fault(Place at, String expected, String observed, String fix) {
      this(at, List.of(), expected, observed, fix);
    }
  }

  Verdict(List<Fault> faults, String summary) {
    this(faults, summary, List.of(), null);
  }

  static Verdict leftOut(String reason) {
    return new Verdict(List.of(), null, List.of(), reason);
  }

  static String count(int amount, String one, String many) {
    return amount + " " + (amount == 1 ? one : many);
  }
}
