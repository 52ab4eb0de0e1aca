package outbox.conformance.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** What the suite gives a relay: a broker, a reporter and a clock. Any thread may use them. */
public final class Suite {
  private final Channel channel;
  private volatile Instant now;

  Suite(Channel channel) {
    this.channel = channel;
  }

  /** Returns when the suite accepts the message, and throws when it rejects it. */
  public void send(String topic, byte[] key, byte[] value, Map<String, String> headers) {
    Map<String, Object> params = new HashMap<>();
    params.put("topic", topic);
    params.put("key", key == null ? null : Base64.getEncoder().encodeToString(key));
    params.put("value", Base64.getEncoder().encodeToString(value));
    params.put("headers", headers);
    channel.call("send", params);
  }

  /** For a broker that takes text and no headers. */
  public void send(String topic, String key, String value) {
    send(topic, key == null ? null : key.getBytes(UTF_8), value.getBytes(UTF_8), Map.of());
  }

  /** Forwards every field, so that the suite sees one that should not be there. */
  public void report(Object report) {
    channel.call("report", Map.of("report", Fields.of(report)));
  }

  /** The time of the latest pass, and the real time before the first. */
  public Clock clock() {
    InstantSource source = () -> now == null ? Instant.now() : now;
    return source.withZone(ZoneOffset.UTC);
  }

  void setTime(Instant time) {
    now = time;
  }
}
