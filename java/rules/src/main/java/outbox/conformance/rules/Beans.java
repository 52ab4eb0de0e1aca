package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaAnnotation;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import java.util.List;
import java.util.Set;

/** What the annotations of Spring and of Jakarta say about a class or a method. */
final class Beans {
  private static final String COMPONENT =
      "Component|Service|Repository|Controller|RestController|Configuration|AutoConfiguration"
          + "|SpringBootApplication|Named|Singleton|ApplicationScoped";

  private Beans() {}

  static boolean isComponent(JavaClass type) {
    return has(type.getAnnotations(), COMPONENT);
  }

  static boolean isFactory(JavaCodeUnit method) {
    return has(method.getAnnotations(), "Bean|Produces");
  }

  /** A bean that gives way to another is still there when that other is not. */
  static boolean isConditional(Set<? extends JavaAnnotation<?>> annotations) {
    return has(annotations, "Profile|Conditional(?!OnMissingBean).*");
  }

  /** Looks at the annotations of the project's own annotations too. */
  static boolean has(Set<? extends JavaAnnotation<?>> annotations, String simpleNames) {
    return Graphs.closure(typesOf(annotations), type -> typesOf(type.getAnnotations())).stream()
        .anyMatch(type -> type.getSimpleName().matches(simpleNames));
  }

  private static List<JavaClass> typesOf(Set<? extends JavaAnnotation<?>> annotations) {
    return annotations.stream()
        .map(JavaAnnotation::getRawType)
        .filter(type -> !type.getSimpleName().equals("ConditionalOnMissingBean"))
        .toList();
  }
}
