package outbox.conformance.rules;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

final class Graphs {
  private Graphs() {}

  /** Everything that can be reached from {@code starts}, those included, nearest first. */
  static <T> List<T> closure(Collection<T> starts, Function<T, Collection<T>> next) {
    Set<T> seen = new LinkedHashSet<>(starts);
    List<T> reached = new ArrayList<>(seen);
    for (int at = 0; at < reached.size(); at++) {
      next.apply(reached.get(at)).stream().filter(seen::add).forEach(reached::add);
    }
    return reached;
  }
}
