package outbox.conformance.driver;

import com.grack.nanojson.JsonObject;
import java.time.Duration;

/**
 * How to start the relay.
 *
 * @param selectedBroker the broker setting, which is blank to turn messaging off
 * @param providedBroker the id of a broker that calls {@link Suite#send}, or null for none
 * @param forwardsReports whether to replace the reporter by one that calls {@link Suite#report}
 * @param scheduler whether the relay is to run by itself, on the real time
 */
public record Settings(
    Database database,
    int batchSize,
    int maxAttempts,
    Duration inFlightTimeout,
    Duration retryDelay,
    String selectedBroker,
    String providedBroker,
    boolean forwardsReports,
    boolean scheduler) {

  static Settings of(JsonObject json) {
    return new Settings(
        Database.of(json.getString("databaseUrl")),
        json.getInt("batchSize"),
        json.getInt("maxAttempts"),
        Duration.ofMillis(json.getLong("inFlightTimeoutMs")),
        Duration.ofMillis(json.getLong("retryDelayMs")),
        json.getString("selectedBroker", ""),
        json.getString("providedBroker"),
        "forward".equals(json.getString("reporter")),
        json.getBoolean("scheduler"));
  }
}
