package outbox.conformance.driver;

import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import outbox.conformance.driver.contracts.ContractsCalls;
import outbox.conformance.driver.contracts.ContractsProtocol;

/** Offers an implementation of the wire contracts to the suite. */
public final class ContractsDriver {
  private final Callable<? extends ContractsCalls> starter;
  private ContractsProtocol protocol;

  private ContractsDriver(Callable<? extends ContractsCalls> starter) {
    this.starter = starter;
  }

  /** Answers the suite until it has gone, and then ends the process. */
  public static void serve(Callable<? extends ContractsCalls> starter) throws IOException {
    new Channel().serveInTurn(new ContractsDriver(starter)::handle);
  }

  private Map<String, ?> handle(String method, JsonObject params) throws Exception {
    // A refusal is told with its causes, since a log would print them too.
    if (protocol == null) protocol = new ContractsProtocol(starter.call(), Failures::summary);
    return protocol.answer(method, params);
  }
}
