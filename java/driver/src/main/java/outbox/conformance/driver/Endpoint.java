package outbox.conformance.driver;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.util.HashMap;
import java.util.Map;

/**
 * Where an adapter finds its broker. The login is null unless the config asks for credentials.
 *
 * @param timeoutMs bounds one request; a send has ten times this to settle
 */
public record Endpoint(String host, int port, int timeoutMs, String username, String password) {
  static Endpoint of(JsonObject json) {
    JsonObject login = json.getObject("credentials", new JsonObject());
    return new Endpoint(
        json.getString("host"),
        json.getInt("port"),
        json.getInt("timeoutMs"),
        login.getString("username"),
        login.getString("password"));
  }

  /** The address, login and timeouts for Apache's Kafka producer, and nothing about delivery. */
  public Map<String, Object> kafkaSettings() {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", host + ":" + port);
    settings.put("request.timeout.ms", timeoutMs);
    // The first bounds the wait for metadata, and the second all that follows it.
    settings.put("max.block.ms", 3 * timeoutMs);
    settings.put("delivery.timeout.ms", 3 * timeoutMs);
    settings.put("security.protocol", username == null ? "PLAINTEXT" : "SASL_PLAINTEXT");
    if (username != null) {
      settings.put("sasl.mechanism", "PLAIN");
      settings.put(
          "sasl.jaas.config",
          "org.apache.kafka.common.security.plain.PlainLoginModule required username=%s password=%s;"
              .formatted(JsonWriter.string(username), JsonWriter.string(password)));
    }
    return settings;
  }
}
