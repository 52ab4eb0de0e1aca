package outbox.conformance.driver.contracts;

import com.grack.nanojson.JsonArray;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes the glue's own payload records from the suite's values. */
record PayloadRecords(Class<?> holder) {
  Class<? extends Record> type(String name) {
    for (Class<?> type : holder.getDeclaredClasses()) {
      if (type.isRecord() && type.getSimpleName().equals(name))
        return type.asSubclass(Record.class);
    }
    throw new IllegalStateException(
        "Declare the record %s in %s.".formatted(name, holder.getName()));
  }

  /** A JSON array is converted. Any other list, such as a watched one, goes in as it is. */
  static Object make(Class<?> type, Map<?, ?> values) throws ReflectiveOperationException {
    RecordComponent[] components = type.getRecordComponents();
    Object[] arguments = new Object[components.length];
    for (int i = 0; i < arguments.length; i++) {
      if (!values.containsKey(components[i].getName())) {
        throw new IllegalStateException(
            "The suite has no value for `%s` of %s.".formatted(components[i], type.getName()));
      }
      arguments[i] = convert(values.get(components[i].getName()), components[i].getGenericType());
    }
    var types = Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    var constructor = type.getDeclaredConstructor(types);
    constructor.setAccessible(true);
    return constructor.newInstance(arguments);
  }

  private static Object convert(Object value, Type wanted) throws ReflectiveOperationException {
    if (wanted instanceof ParameterizedType generic) {
      Type inner = generic.getActualTypeArguments()[0];
      if (generic.getRawType() == Optional.class) return Optional.ofNullable(convert(value, inner));
      if (!(value instanceof JsonArray items)) return value;
      List<Object> converted = new ArrayList<>();
      for (Object item : items) converted.add(convert(item, inner));
      return converted;
    }
    if (value == null || !(wanted instanceof Class<?> type)) return value;
    if (type.isRecord()) return make(type, (Map<?, ?>) value);
    if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .filter(each -> ((Enum<?>) each).name().equals(value))
          .findFirst()
          .orElseThrow();
    }
    if (type == BigDecimal.class) return new BigDecimal(value.toString());
    if (type == long.class || type == Long.class) return Long.valueOf(value.toString());
    if (type == int.class || type == Integer.class) return Integer.valueOf(value.toString());
    if (type == double.class || type == Double.class) return Double.valueOf(value.toString());
    return value;
  }
}
