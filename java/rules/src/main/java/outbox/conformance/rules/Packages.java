package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.PackageMatcher;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** ArchUnit package patterns, or qualified class names. One that begins with {@code !} excludes. */
final class Packages {
  private final Map<String, PackageMatcher> matchers = new LinkedHashMap<>();

  Packages(List<String> patterns) {
    for (String pattern : patterns) {
      try {
        matchers.put(pattern, PackageMatcher.of(pattern.replaceFirst("^!", "")));
      } catch (IllegalArgumentException e) {
        throw new ConfigException("\"" + pattern + "\" is no package pattern: " + e.getMessage());
      }
    }
  }

  boolean has(JavaClass type) {
    return has(type.getName());
  }

  boolean has(String className) {
    return closeness(className) > 0;
  }

  /** The length of the longest pattern that holds the class, or 0. */
  int closeness(String className) {
    String packageName = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    int longest = 0;
    for (var entry : matchers.entrySet()) {
      String pattern = entry.getKey();
      if (entry.getValue().matches(packageName)
          || (className + "$").startsWith(pattern.replaceFirst("^!", "") + "$")) {
        if (pattern.startsWith("!")) {
          return 0;
        }
        longest = Math.max(longest, pattern.length());
      }
    }
    return longest;
  }
}
