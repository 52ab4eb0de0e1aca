package outbox.conformance.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** An object's fields, private and inherited ones included, as JSON values. */
final class Fields {
  private Fields() {}

  static Map<String, Object> of(Object object) {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (object instanceof Map<?, ?> map) {
      map.forEach((name, value) -> fields.put(String.valueOf(name), plain(value)));
      return fields;
    }
    for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) || field.isSynthetic()) continue;
        fields.put(field.getName(), plain(read(field, object)));
      }
    }
    return fields;
  }

  private static Object plain(Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) return value;
    if (value instanceof Optional<?> optional) return plain(optional.orElse(null));
    if (value instanceof Throwable failure) return Failures.summary(failure);
    if (value instanceof Enum<?> constant) return constant.name();
    if (value instanceof byte[] bytes) return new String(bytes, UTF_8);
    if (value instanceof Date date) return date.toInstant().toString();
    if (value instanceof OffsetDateTime time) return Instant.from(time).toString();
    if (value instanceof ZonedDateTime time) return Instant.from(time).toString();
    if (value instanceof Record) {
      // A record of one component, such as EventId, stands for that component.
      Map<String, Object> fields = of(value);
      return fields.size() == 1 ? fields.values().iterator().next() : fields;
    }
    return value.toString();
  }

  private static Object read(Field field, Object object) {
    try {
      field.setAccessible(true);
      return field.get(object);
    } catch (IllegalAccessException closed) {
      throw new IllegalStateException(closed);
    }
  }
}
