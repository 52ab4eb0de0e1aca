package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.util.RawValue;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/**
 * Reads each field of a payload once, within the limits, into a tree that no serializer can alter.
 */
final class Snapshot {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private final JsonLimits limits;

  /** No more than the written payload will have. */
  private long bytes;

  Snapshot(JsonLimits limits) {
    this.limits = limits;
  }

  JsonNode of(Object value, int levels) {
    bytes += value instanceof String text ? text.length() + 2 : 1;
    require(bytes <= limits.payloadBytes(), "the payload is too large");
    require(value != null, "a value is null");
    if (value instanceof String text) return NODES.textNode(limits.checked(text));
    if (value instanceof Enum<?> constant) return NODES.textNode(constant.name());
    if (value instanceof Boolean flag) return NODES.booleanNode(flag);
    if (value instanceof BigDecimal decimal) return number(limits.checked(decimal).toString());
    if (value instanceof Double real) return number(shortest(real));
    if (value instanceof Integer || value instanceof Long) return number(value.toString());
    if (value instanceof Optional<?> optional)
      return optional.isEmpty() ? NODES.nullNode() : of(optional.get(), levels);
    require(levels > 0, "the payload is too deep");
    if (value instanceof List<?> items) return list(items, levels - 1);
    require(value instanceof Record, "a value is of an open type");
    return fields(value, levels - 1);
  }

  private JsonNode list(List<?> items, int levels) {
    int length = items.size();
    require(length <= limits.arrayLength(), "a list is too long");
    var array = NODES.arrayNode();
    for (int i = 0; i < length; i++) {
      array.add(of(items.get(i), levels));
      require(items.size() == length, "a list changed while it was read");
    }
    return array;
  }

  private JsonNode fields(Object value, int levels) {
    RecordComponent[] fields = value.getClass().getRecordComponents();
    require(fields.length <= limits.objectSize(), "a record has too many fields");
    var object = NODES.objectNode();
    for (RecordComponent field : fields) {
      JsonNode member = of(read(field, value), levels);
      if (!member.isNull()) object.set(field.getName(), member);
    }
    return object;
  }

  private JsonNode number(String text) {
    return NODES.rawValueNode(new RawValue(limits.checkedNumber(text)));
  }

  /** The JDK's own digits differ from one release to the next. */
  private static String shortest(double value) {
    require(Double.isFinite(value), "a number is not finite");
    var digits = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
    return Math.abs(value) >= 1e-6 && Math.abs(value) < 1e21
        ? digits.toPlainString()
        : digits.toString().replace('E', 'e');
  }

  private static Object read(RecordComponent field, Object value) {
    try {
      return field.getAccessor().invoke(value);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Could not read " + field, failure);
    }
  }
}
