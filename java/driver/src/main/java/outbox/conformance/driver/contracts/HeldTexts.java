package outbox.conformance.driver.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Every text that an object holds, at any depth, whatever its accessors and toString show. */
final class HeldTexts {
  private HeldTexts() {}

  static Set<String> of(Object root) throws IllegalAccessException {
    Set<String> texts = new LinkedHashSet<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Object> waiting = new ArrayList<>(Collections.singleton(root));
    while (!waiting.isEmpty()) {
      Object value = waiting.remove(waiting.size() - 1);
      if (value == null || !seen.add(value)) continue;
      if (value instanceof Collection<?> items) waiting.addAll(items);
      else if (value instanceof Map<?, ?> map) waiting.addAll(List.of(map.keySet(), map.values()));
      else if (value instanceof Optional<?> optional) waiting.add(optional.orElse(null));
      else if (value instanceof Object[] items) waiting.addAll(Arrays.asList(items));
      else if (value instanceof byte[] bytes) texts.add(new String(bytes, UTF_8));
      else if (isOpen(value.getClass())) waiting.addAll(fieldsOf(value));
      else texts.add(value.toString());
    }
    return texts;
  }

  private static boolean isOpen(Class<?> type) {
    return type.getModule().isOpen(type.getPackageName(), HeldTexts.class.getModule());
  }

  private static List<Object> fieldsOf(Object value) throws IllegalAccessException {
    List<Object> held = new ArrayList<>();
    for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible())
          held.add(field.get(value));
      }
    }
    return held;
  }
}
