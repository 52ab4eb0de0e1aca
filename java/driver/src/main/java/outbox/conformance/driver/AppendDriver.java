package outbox.conformance.driver;

import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.util.Map;

/** Offers your append path to a black-box run. */
public final class AppendDriver {
  public interface Starter {
    Appender start(Database database) throws Exception;
  }

  private final Transactions transactions = new Transactions();
  private final Starter starter;
  private Appender appender;

  private AppendDriver(Starter starter) {
    this.starter = starter;
  }

  /** Answers the suite until it has gone, and then ends the process. */
  public static void serve(Starter starter) throws IOException {
    new Channel().serveInTurn(new AppendDriver(starter)::handle);
  }

  private Map<String, ?> handle(String method, JsonObject params) throws Throwable {
    switch (method) {
      case "hello" -> {}
      case "start" -> appender = starter.start(Database.of(params.getString("databaseUrl")));
      case "append" -> transactions.append(appender, params);
      case "finish" -> transactions.finish(params);
      case "stop" -> transactions.stop(appender);
      default -> throw new UnsupportedOperationException(method);
    }
    return Map.of();
  }
}
