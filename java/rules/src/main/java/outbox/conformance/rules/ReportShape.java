package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaParameterizedType;
import com.tngtech.archunit.core.domain.JavaType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import outbox.conformance.rules.Verdict.Fault;

final class ReportShape {
  private static final List<String> FIELDS =
      List.of(
          "code",
          "eventId",
          "eventType",
          "aggregateId",
          "correlationId",
          "attemptCount",
          "nextAttemptAt",
          "cause");
  private static final String SAFE =
      "java\\.lang\\.(String|Short|Integer|Long)|java\\.util\\.(UUID|OptionalInt|OptionalLong)"
          + "|java\\.time\\.(Instant|(Offset|Zoned|Local)DateTime)";

  private ReportShape() {}

  static Verdict judge(Codebase codebase) {
    JavaClass report = codebase.report;
    String name = report.getSimpleName();
    String expected = name + " to be a record of exactly " + String.join(", ", FIELDS);
    List<Fault> faults = new ArrayList<>(codebase.ownedByCore(report));
    if (!report.isRecord()) {
      faults.add(
          new Fault(
              Place.of(report), expected, name + " is not a record", "Declare it as a record."));
    }
    List<JavaField> fields = instanceFields(report);
    for (String wanted : FIELDS) {
      if (fields.stream().noneMatch(field -> field.getName().equals(wanted))) {
        faults.add(
            new Fault(
                Place.of(report),
                expected,
                name + " lacks " + wanted,
                "Add the component " + wanted + "."));
      }
    }
    Packages allowed = new Packages(codebase.config.allowedImports());
    List<String> unread = new ArrayList<>();
    for (JavaField field : fields) {
      JavaClass type = field.getRawType();
      String component = field.getName();
      boolean isCause = component.equals("cause");
      String safe =
          isCause
              ? "a plain RuntimeException"
              : "a string, a number, an enum, a UUID or an instant";
      if (!FIELDS.contains(component)) {
        faults.add(
            new Fault(
                Place.of(field),
                expected,
                name + " has the extra field " + component,
                "Remove "
                    + component
                    + ". Whoever needs more can look the row up by its event id."));
      } else if (!isCause
          && !codebase.isOwn(type)
          && (codebase.inCore(type) || allowed.has(type))) {
        unread.add(type.getName());
      } else if (isCause
          ? !type.isEquivalentTo(RuntimeException.class)
          : !isSafe(field.getType(), 0)) {
        faults.add(
            new Fault(
                Place.of(field),
                component + " to be " + safe,
                name + "." + component + " has the type " + field.getType().getName(),
                "Declare " + component + " as " + safe + "."));
      }
    }
    return new Verdict(
        faults,
        Verdict.count(fields.size(), "component", "components") + " of " + name + " examined",
        unread,
        null);
  }

  private static List<JavaField> instanceFields(JavaClass type) {
    return type.getAllFields().stream()
        .filter(field -> !field.getModifiers().contains(JavaModifier.STATIC))
        .toList();
  }

  /** An {@code Optional} or a record around one safe value can carry no more than that value. */
  private static boolean isSafe(JavaType type, int depth) {
    JavaClass raw = type.toErasure();
    if (type instanceof JavaParameterizedType generic) {
      return raw.isEquivalentTo(Optional.class)
          && isSafe(generic.getActualTypeArguments().get(0), depth);
    }
    if (raw.isRecord()) {
      List<JavaField> fields = instanceFields(raw);
      return depth < 3 && fields.size() == 1 && isSafe(fields.get(0).getType(), depth + 1);
    }
    return raw.isPrimitive() || raw.isEnum() || raw.getName().matches(SAFE);
  }
}
