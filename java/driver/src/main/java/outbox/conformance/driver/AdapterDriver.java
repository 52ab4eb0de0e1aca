package outbox.conformance.driver;

import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executors;

/** Offers a broker adapter to the suite. */
public final class AdapterDriver {
  public interface Starter {
    Adapter start(Endpoint endpoint) throws Exception;
  }

  private final String brokerId;
  private final Starter starter;
  private volatile Adapter adapter;

  private AdapterDriver(String brokerId, Starter starter) {
    this.brokerId = brokerId;
    this.starter = starter;
  }

  /**
   * Returns when the suite has gone. Do not then call System.exit: a thread that the client left
   * running should keep the process alive, for the suite to see.
   */
  public static void serve(String brokerId, Starter starter) throws IOException {
    var driver = new AdapterDriver(brokerId, starter);
    new Channel().serve(driver::handle, Executors.newCachedThreadPool());
  }

  private Map<String, ?> handle(String method, JsonObject params) throws Exception {
    switch (method) {
      case "hello" -> {}
      case "start" -> {
        adapter = starter.start(Endpoint.of(params));
        return Map.of(
            "brokerId", brokerId, "closes", adapter.closes().name().toLowerCase(Locale.ROOT));
      }
      case "send" -> adapter.send(Message.of(params));
      case "close" -> {
        if (adapter != null) adapter.close();
      }
      default -> throw new UnsupportedOperationException(method);
    }
    return Map.of();
  }
}
