package outbox.conformance.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;

/** A message for an adapter to send. The key may be null. */
public record Message(String topic, byte[] key, byte[] value, Map<String, String> headers) {
  static Message of(JsonObject json) {
    Map<String, String> headers = new LinkedHashMap<>();
    json.getObject("headers", new JsonObject())
        .forEach((name, text) -> headers.put(name, (String) text));
    return new Message(
        json.getString("topic"),
        json.getString("key") == null ? null : Base64.getDecoder().decode(json.getString("key")),
        Base64.getDecoder().decode(json.getString("value")),
        headers);
  }

  /** For a seam of text, whose config says {@code "carries": {"bytes": false}}. */
  public String keyText() {
    return key == null ? null : new String(key, UTF_8);
  }

  public String valueText() {
    return new String(value, UTF_8);
  }
}
