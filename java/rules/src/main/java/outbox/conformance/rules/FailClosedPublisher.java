package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaField;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodInsnNode;
import outbox.conformance.rules.Verdict.Fault;

final class FailClosedPublisher {
  private static final String SENDS = "(send|publish|produce)([A-Z].*)?";

  private final Codebase codebase;
  private final JavaClass failOpen;
  private final Packages loggers;

  private FailClosedPublisher(Codebase codebase) {
    this.codebase = codebase;
    failOpen = codebase.named("failOpenLogger", codebase.config.failOpenLogger());
    loggers = new Packages(codebase.config.loggers());
  }

  static Verdict judge(Codebase codebase) {
    FailClosedPublisher rule = new FailClosedPublisher(codebase);
    Map<String, List<Step>> publishers = new LinkedHashMap<>();
    Set<JavaClass> holders = new LinkedHashSet<>();
    for (JavaClass port : rule.ports()) {
      for (JavaClass type : codebase.concrete(port)) {
        List<JavaClass> family = Graphs.closure(List.of(type), rule::relatives);
        holders.addAll(family);
        publishers.put(
            type.getName(),
            family.stream()
                .flatMap(one -> codebase.bytecode.of(one).stream())
                .flatMap(body -> body.steps().stream())
                .toList());
      }
      codebase.tracer.lambdas.stream()
          .filter(lambda -> codebase.isA(lambda.made(), port))
          .forEach(lambda -> publishers.put(lambda.lambda().toString(), List.of(lambda)));
    }
    if (publishers.isEmpty()) {
      if (rule.failOpen != null || codebase.config.failClosedPublisher() != null) {
        throw new ConfigException(
            "No class implements the fail-closed publisher. Name it with failClosedPublisher");
      }
      return Verdict.leftOut(
          "no fail-closed publisher was found; name it with failClosedPublisher");
    }
    Map<String, Fault> faults = new LinkedHashMap<>();
    for (List<Step> code : publishers.values()) {
      Place start = code.get(0).place();
      for (Step step : Graphs.closure(code, rule::helpers)) {
        Stream.concat(
                Stream.ofNullable(References.consoleUse(step)),
                References.of(step).stream().map(rule::loggerNamed))
            .filter(Objects::nonNull)
            .forEach(
                logger ->
                    add(
                        faults,
                        step.body().owner,
                        step.place(),
                        code.contains(step) ? List.of() : List.of(start, step.place()),
                        logger));
      }
    }
    for (JavaClass holder : holders) {
      for (JavaField field : holder.getFields()) {
        field.getAllInvolvedRawTypes().stream()
            .map(type -> rule.loggerNamed(type.getName()))
            .filter(Objects::nonNull)
            .forEach(logger -> add(faults, holder, Place.of(field), List.of(), logger));
      }
    }
    return new Verdict(
        List.copyOf(faults.values()),
        Verdict.count(publishers.size(), "publisher", "publishers") + " examined, with helpers");
  }

  private static void add(
      Map<String, Fault> faults, JavaClass user, Place at, List<Place> via, String logger) {
    faults.putIfAbsent(
        user.getName() + logger,
        new Fault(
            at,
            via,
            "the fail-closed publisher to log nothing and let failures through",
            Place.nameOf(user) + " uses " + logger,
            "Remove the logger from the publisher. The relay reports each failure once."));
  }

  /**
   * What the relay publishes through, and types named like {@code OutboxPublisher} that take an
   * event.
   */
  private List<JavaClass> ports() {
    JavaClass named = codebase.named("failClosedPublisher", codebase.config.failClosedPublisher());
    if (named != null) {
      return List.of(named);
    }
    List<JavaClass> relays = codebase.port == null ? List.of() : Reporters.relays(codebase);
    return Stream.concat(
            Reporters.publisherPorts(codebase, Graphs.closure(relays, this::heldHelpers)).stream(),
            codebase.classes.stream()
                .filter(
                    type -> type.getSimpleName().matches("(?i).*(outbox\\w*publish|failclosed).*"))
                .filter(type -> sends(type) && !relays.contains(type) && !codebase.inRoot(type)))
        .filter(type -> Codebase.lineage(type).stream().noneMatch(this::isFailOpen))
        .toList();
  }

  private List<JavaClass> heldHelpers(JavaClass type) {
    return type.getFields().stream()
        .map(JavaField::getRawType)
        .filter(held -> codebase.inCore(held) && !Codebase.isAbstract(held))
        .toList();
  }

  private static boolean sends(JavaClass type) {
    return type.getAllMethods().stream()
        .anyMatch(
            method ->
                method.getName().matches(SENDS)
                    && method.getRawParameterTypes().stream()
                        .anyMatch(taken -> !taken.isPrimitive()));
  }

  private List<JavaClass> relatives(JavaClass type) {
    return codebase.classes.stream()
        .filter(
            other ->
                type.isAssignableTo(other.getName())
                    || other.getEnclosingClass().filter(type::equals).isPresent())
        .toList();
  }

  /**
   * The code that runs on the publisher's behalf. A collaborator that sends is the broker's side,
   * and may log.
   */
  private List<Step> helpers(Step step) {
    MethodInsnNode call = step.call();
    JavaClass owner = call == null ? null : codebase.own(call.owner);
    if (owner == null || loggerNamed(owner.getName()) != null) {
      return List.of();
    }
    boolean isCollaborator =
        call.getOpcode() != Opcodes.INVOKESTATIC && !owner.equals(step.body().owner);
    if (isCollaborator && sends(owner)) {
      return List.of();
    }
    Stream<Step> lambdas =
        codebase.tracer.lambdas.stream()
            .filter(lambda -> Tracer.isVirtual(call) && codebase.isA(lambda.made(), owner));
    return Stream.concat(
            lambdas, codebase.tracer.targets(call).stream().flatMap(body -> body.steps().stream()))
        .toList();
  }

  private boolean isFailOpen(JavaClass type) {
    return type.equals(failOpen) || type.getSimpleName().matches("MessagePublisher|.*FailOpen.*");
  }

  private String loggerNamed(String name) {
    JavaClass type = codebase.own(name);
    if (type == null) {
      return loggers.has(name) ? "a logger of " + name.replaceFirst("\\.[^.]*$", "") : null;
    }
    return Codebase.lineage(type).stream()
        .filter(this::isFailOpen)
        .findFirst()
        .map(one -> "the fail-open " + one.getSimpleName())
        .orElse(ReportPort.isLogger(type) ? "the logger " + type.getSimpleName() : null);
  }
}
