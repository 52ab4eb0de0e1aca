package outbox.conformance.spring;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import outbox.conformance.driver.Relay;
import outbox.conformance.driver.RelayDriver;
import outbox.conformance.driver.Settings;
import outbox.conformance.driver.Suite;

/** Starts the application, in a context that was kept from an earlier check where there is one. */
final class Contexts implements RelayDriver.Starter {
  private final Map<List<?>, SpringRelay> kept = new HashMap<>();
  private final SpringDriver driver;

  Contexts(SpringDriver driver) {
    this.driver = driver;
  }

  @Override
  public Relay start(Settings settings, Suite suite) throws Exception {
    SocketGuard.allow(settings.database());
    // These decide which beans there are. The other settings only go into beans.
    var wiring =
        Arrays.asList(settings.selectedBroker(), settings.providedBroker(), settings.scheduler());
    SpringRelay relay = kept.remove(wiring);
    if (relay == null) relay = new SpringRelay(driver, settings, suite);
    else relay.resume(settings);
    if (relay.canResume()) kept.put(wiring, relay);
    return relay;
  }
}
