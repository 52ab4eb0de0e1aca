package outbox.conformance.driver;

import com.grack.nanojson.JsonObject;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;

/** An event to append. The payload is JSON text. */
public record Event(
    UUID eventId,
    String eventType,
    String aggregateType,
    String aggregateId,
    String correlationId,
    String idempotencyKey,
    Instant occurredAt,
    String payload) {

  static Event of(JsonObject json) {
    return new Event(
        UUID.fromString(json.getString("eventId")),
        json.getString("eventType"),
        json.getString("aggregateType"),
        json.getString("aggregateId"),
        json.getString("correlationId"),
        json.getString("idempotencyKey"),
        Instant.parse(json.getString("occurredAt")),
        json.getString("payload"));
  }

  /** This event as a record of yours whose components are named like these, in any order. */
  public <R extends Record> R as(Class<R> type) throws Exception {
    RecordComponent[] components = type.getRecordComponents();
    Object[] values = new Object[components.length];
    for (int i = 0; i < values.length; i++) values[i] = valueFor(components[i]);
    var types = Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    var constructor = type.getDeclaredConstructor(types);
    constructor.setAccessible(true);
    try {
      return constructor.newInstance(values);
    } catch (InvocationTargetException refusal) {
      throw refusal.getCause() instanceof Exception cause ? cause : refusal;
    }
  }

  private Object valueFor(RecordComponent wanted) throws ReflectiveOperationException {
    for (var own : Event.class.getRecordComponents()) {
      if (!own.getName().equals(wanted.getName())) continue;
      Object value = own.getAccessor().invoke(this);
      if (wanted.getType().isInstance(value)) return value;
      if (wanted.getType() == String.class) return value.toString();
      if (wanted.getType() == OffsetDateTime.class && value instanceof Instant time) {
        return time.atOffset(ZoneOffset.UTC);
      }
    }
    throw new IllegalArgumentException(
        "An event has nothing to put in `%s` of %s. Call its constructor yourself."
            .formatted(wanted, wanted.getDeclaringRecord().getName()));
  }
}
