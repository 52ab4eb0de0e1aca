package outbox.conformance.driver;

import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Offers a relay to the suite. */
public final class RelayDriver {
  public interface Starter {
    /** Migrates the database, and wires the relay as production does. A throw fails start-up. */
    Relay start(Settings settings, Suite suite) throws Exception;
  }

  private final Transactions transactions = new Transactions();
  private final List<String> capabilities = new ArrayList<>();
  private final String name;
  private final String rowsQuery;
  private String clock = "injected";
  private Relay relay;

  /** The query selects event_id, status, attempt_count and next_attempt_at. */
  public RelayDriver(String name, String rowsQuery) {
    this.name = name;
    this.rowsQuery = rowsQuery;
  }

  /** Adds any of reports, failure-log, wiring, fail-open and scheduler. */
  public RelayDriver capabilities(String... names) {
    capabilities.addAll(List.of(names));
    return this;
  }

  /** For a relay that does not take its time from {@link Suite#clock}. */
  public RelayDriver realClock() {
    clock = "real";
    return this;
  }

  /** Answers the suite until it has gone, and then ends the process. */
  public void serve(Starter starter) throws IOException {
    var channel = new Channel();
    var suite = new Suite(channel);
    channel.serveInTurn((method, params) -> handle(method, params, starter, suite));
  }

  private Map<String, ?> handle(String method, JsonObject params, Starter starter, Suite suite)
      throws Throwable {
    switch (method) {
      case "hello" -> {
        return Map.of(
            "name", name, "clock", clock, "capabilities", capabilities, "rowsQuery", rowsQuery);
      }
      case "start" -> {
        suite.setTime(null);
        relay = starter.start(Settings.of(params), suite);
        return Map.of("details", relay.details());
      }
      case "runOnce" -> {
        suite.setTime(Instant.parse(params.getString("now")));
        return passResult(relay.runOnce());
      }
      case "append" -> transactions.append(relay, params);
      case "finish" -> transactions.finish(params);
      case "publishFailOpen" ->
          relay.publishFailOpen(params.getString("correlationId"), params.getString("payload"));
      case "flushLogs" -> flushLogs(params.getString("marker"));
      case "stop" -> stop();
      default -> throw new UnsupportedOperationException(method);
    }
    return Map.of();
  }

  private static Map<String, ?> passResult(List<Relay.Outcome> outcomes) {
    if (outcomes == null) return Map.of();
    return Map.of("outcomes", outcomes.stream().map(Fields::of).toList());
  }

  private void flushLogs(String marker) throws Exception {
    if (relay != null) relay.flushLogs();
    for (var stream : List.of(System.out, System.err)) {
      stream.println(marker);
      stream.flush();
    }
  }

  private void stop() throws Throwable {
    Relay stopping = relay;
    relay = null;
    transactions.stop(stopping);
  }
}
