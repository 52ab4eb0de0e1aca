package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaParameterizedType;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.JavaTypeVariable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import outbox.conformance.rules.Verdict.Fault;

final class ReportPort {
  private static final String LEVEL = "(?i)trace|debug|info|log|warn|warning|error|severe|fatal";

  private ReportPort() {}

  static Verdict judge(Codebase codebase) {
    JavaClass port = codebase.port;
    String name = port.getSimpleName();
    String expected =
        name
            + " to be an interface with one method, which takes one "
            + codebase.report.getSimpleName()
            + " and nothing else";
    List<Fault> faults = new ArrayList<>(codebase.ownedByCore(port));
    JavaMethod main = main(codebase).orElse(null);
    if (main == null || !Codebase.isAbstract(port)) {
      faults.add(
          new Fault(
              Place.of(port),
              expected,
              name + (main == null ? " has no method" : " is a concrete class"),
              "Declare an interface with one method."));
    }
    for (JavaMethod method : methods(port)) {
      Place at = codebase.isOwn(method.getOwner()) ? Place.of(method) : Place.of(port);
      List<String> taken =
          method.getRawParameterTypes().stream().map(JavaClass::getSimpleName).toList();
      String signature = method.getName() + "(" + String.join(", ", taken) + ")";
      if (!method.equals(main)) {
        faults.add(
            new Fault(
                at, expected, name + " has the extra method " + signature, "Remove the method."));
      } else if (!takesReport(codebase, method)) {
        faults.add(
            new Fault(
                at,
                expected,
                name + "." + signature + " does not take exactly the report",
                "Declare one parameter, of the report type."));
      } else if (method.getRawReturnType().isInterface()
          || method.getRawReturnType().getPackageName().equals("java.util.function")) {
        faults.add(
            new Fault(
                at,
                expected,
                name + "." + signature + " returns an interface, which can take more",
                "Return void."));
      }
    }
    List<JavaClass> others =
        codebase.classes.stream()
            .filter(
                type -> codebase.inCore(type) && Codebase.isAbstract(type) && !type.equals(port))
            .toList();
    for (JavaClass other : others) {
      if (isLogger(other)) {
        faults.add(
            new Fault(
                Place.of(other),
                "the core to have no general logger port",
                other.getSimpleName() + " takes free text at a log level",
                "Hand typed facts to a port of their own, and let an adapter word the log."));
      }
    }
    return new Verdict(
        faults,
        name
            + " and "
            + Verdict.count(others.size(), "other port", "other ports")
            + " of the core examined");
  }

  /** The method that takes the report or, failing that, the first. */
  static Optional<JavaMethod> main(Codebase codebase) {
    return methods(codebase.port).stream()
        .min(
            Comparator.comparing((JavaMethod method) -> !takesReport(codebase, method))
                .thenComparing(method -> !method.getModifiers().contains(JavaModifier.ABSTRACT)));
  }

  /** What a caller can use. The JDK's own default methods, such as {@code andThen}, add nothing. */
  private static List<JavaMethod> methods(JavaClass type) {
    List<JavaMethod> all =
        type.getAllMethods().stream()
            .filter(
                method ->
                    Collections.disjoint(
                        method.getModifiers(),
                        Set.of(JavaModifier.STATIC, JavaModifier.PRIVATE, JavaModifier.SYNTHETIC)))
            .filter(
                method ->
                    !method.getOwner().getName().startsWith("java.")
                        || method.getModifiers().contains(JavaModifier.ABSTRACT))
            .sorted(Comparator.comparing(JavaMethod::getFullName))
            .toList();
    return all.stream()
        .filter(method -> all.stream().noneMatch(other -> overrides(other, method)))
        .toList();
  }

  static boolean overrides(JavaMethod method, JavaMethod base) {
    List<JavaClass> taken = method.getRawParameterTypes();
    List<JavaType> declared = base.getParameterTypes();
    return !method.getOwner().equals(base.getOwner())
        && method.getOwner().isAssignableTo(base.getOwner().getName())
        && method.getName().equals(base.getName())
        && taken.size() == declared.size()
        && IntStream.range(0, taken.size())
            .allMatch(
                at ->
                    declared.get(at) instanceof JavaTypeVariable
                        || declared.get(at).toErasure().equals(taken.get(at)));
  }

  private static boolean takesReport(Codebase codebase, JavaMethod method) {
    if (codebase.report == null || method.getParameterTypes().size() != 1) {
      return false;
    }
    JavaType taken = method.getParameterTypes().get(0);
    return taken instanceof JavaTypeVariable
        ? Codebase.lineage(codebase.port).stream()
            .flatMap(type -> type.getInterfaces().stream())
            .anyMatch(
                base ->
                    base instanceof JavaParameterizedType generic
                        && generic.getActualTypeArguments().equals(List.of(codebase.report)))
        : taken.equals(codebase.report);
  }

  static boolean isLogger(JavaClass type) {
    List<JavaMethod> methods = methods(type);
    List<JavaMethod> takingText =
        methods.stream()
            .filter(
                method ->
                    method.getRawParameterTypes().stream()
                        .anyMatch(
                            taken ->
                                taken
                                    .getBaseComponentType()
                                    .getSimpleName()
                                    .matches("String|CharSequence|Object|Supplier")))
            .toList();
    long levels =
        takingText.stream()
            .map(JavaMethod::getName)
            .filter(name -> name.matches(LEVEL))
            .distinct()
            .count();
    return levels > 1
        || (levels == 1 && methods.stream().allMatch(method -> method.getName().matches(LEVEL)))
        || takingText.stream()
            .flatMap(method -> method.getRawParameterTypes().stream())
            .anyMatch(ReportPort::isLevel);
  }

  private static boolean isLevel(JavaClass type) {
    return type.isEnum()
        && type.getEnumConstants().size() > 1
        && type.getEnumConstants().stream().allMatch(constant -> constant.name().matches(LEVEL));
  }
}
