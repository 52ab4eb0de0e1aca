package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import java.lang.module.ModuleFinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import outbox.conformance.rules.Verdict.Fault;

final class Purity {
  private static final Set<String> JDK =
      ModuleFinder.ofSystem().findAll().stream()
          .flatMap(module -> module.descriptor().packages().stream())
          .collect(Collectors.toSet());

  private Purity() {}

  static Verdict ofCore(Codebase codebase) {
    Packages allowed = new Packages(codebase.config.allowedImports());
    Packages core = new Packages(codebase.config.core());
    Packages loggers = new Packages(codebase.config.loggers());
    List<JavaClass> classes = codebase.classes.stream().filter(codebase::inCore).toList();
    List<Fault> faults = new ArrayList<>();
    Set<String> unread = new TreeSet<>();
    int examined = 0;
    for (JavaClass type : classes) {
      for (var reference : References.of(type, codebase.bytecode).entrySet()) {
        String name = reference.getKey();
        boolean isBanned = codebase.banned.has(name) || loggers.has(name);
        examined++;
        if (core.has(name) && codebase.own(name) == null) {
          unread.add(name);
        }
        if (!core.has(name) && !allowed.has(name) && (isBanned || !comesWithTheCompiler(name))) {
          faults.add(
              new Fault(
                  reference.getValue(),
                  "the core to use only the core, the JDK and the allow-list, and no logger",
                  Place.nameOf(type) + " uses " + name,
                  "Declare a port in the core, and use "
                      + name
                      + " in an adapter"
                      + (isBanned || codebase.own(name) != null
                          ? "."
                          : ", or add its package to allowedImports.")));
        }
      }
      for (Body body : codebase.bytecode.of(type)) {
        for (Step step : body.steps()) {
          if (References.consoleUse(step) != null) {
            faults.add(
                new Fault(
                    step.place(),
                    "the core to reach the outside only through its ports",
                    body.name() + " logs through " + References.consoleUse(step),
                    "Hand the fact to a port that an adapter implements."));
          }
        }
      }
    }
    return new Verdict(
        faults,
        Verdict.count(classes.size(), "core class", "core classes")
            + " and "
            + examined
            + " references examined",
        unread,
        null);
  }

  static Verdict ofTests(Codebase codebase) {
    List<JavaClass> all = Codebase.read(codebase.config.tests());
    List<JavaClass> tests = all.stream().filter(codebase::inCore).toList();
    if (tests.isEmpty()) {
      return Verdict.leftOut("no compiled test of the core was found");
    }
    List<JavaClass> withHelpers =
        Graphs.closure(
            tests,
            test ->
                test.getDirectDependenciesFromSelf().stream()
                    .map(Dependency::getTargetClass)
                    .filter(helper -> all.contains(helper) && !codebase.banned.has(helper))
                    .toList());
    Bytecode bytecode = new Bytecode(withHelpers);
    List<Fault> faults = new ArrayList<>();
    for (JavaClass type : withHelpers) {
      References.of(type, bytecode)
          .forEach(
              (name, place) -> {
                if (codebase.banned.has(name)) {
                  faults.add(
                      new Fault(
                          place,
                          "the core's tests to load no framework, logger or metrics library",
                          Place.nameOf(type) + " uses " + name,
                          "Use a plain fake, or move the test out of the core."));
                }
              });
    }
    return new Verdict(
        faults,
        Verdict.count(withHelpers.size(), "class", "classes") + " of the core's tests examined");
  }

  /** Lombok leaves a mark on what it generates, and is gone at run time. */
  private static boolean comesWithTheCompiler(String name) {
    return name.startsWith("java.")
        || name.startsWith("lombok.")
        || JDK.contains(name.replaceFirst("\\.[^.]*$", ""));
  }
}
