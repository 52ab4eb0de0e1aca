package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** The production implementations of the report port, and the relay that calls it. */
final class Reporters {
  /** A class with its method, or a lambda or method reference. {@code home} holds the code. */
  record Reporter(
      String name, Place at, JavaClass home, JavaClass type, Body method, Step lambda) {}

  private Reporters() {}

  static List<Reporter> all(Codebase codebase) {
    List<Reporter> found = new ArrayList<>();
    for (JavaClass type : codebase.concrete(codebase.port)) {
      Body method = handlerOf(codebase, type);
      found.add(new Reporter(Place.nameOf(type), Place.of(type), type, type, method, null));
    }
    for (Step lambda : codebase.tracer.lambdas) {
      if (codebase.isA(lambda.made(), codebase.port)) {
        found.addAll(behind(codebase, lambda));
      }
    }
    return found;
  }

  private static Body handlerOf(Codebase codebase, JavaClass type) {
    return ReportPort.main(codebase)
        .flatMap(main -> codebase.bytecode.resolve(type, main.getName(), main.getDescriptor()))
        .orElse(null);
  }

  /**
   * A lambda that only forwards is wiring. What it forwards to is the reporter, if it is not one
   * already.
   */
  private static List<Reporter> behind(Codebase codebase, Step lambda) {
    MethodInsnNode call = lambda.call();
    boolean isLambda = call.name.startsWith("lambda$");
    MethodInsnNode target = isLambda ? forwarded(codebase.tracer.targets(call).get(0)) : call;
    // A subtype may implement the port itself, and leave the lambda another method.
    Body inherited = handlerOf(codebase, codebase.own(lambda.made()));
    if (target != null && isPortCall(codebase, target) && inherited == null) {
      return List.of();
    }
    JavaClass home = target == null ? null : codebase.own(target.owner);
    String name =
        (isLambda
                ? "a lambda"
                : "the method reference "
                    + call.owner.replaceFirst(".*[/$]", "")
                    + "::"
                    + call.name)
            + " in "
            + lambda.body().name();
    return List.of(
        new Reporter(
            name,
            lambda.place(),
            home == null ? lambda.body().owner : home,
            null,
            inherited,
            lambda));
  }

  /** The one call of a body that does nothing but pass its last parameter on. */
  private static MethodInsnNode forwarded(Body body) {
    List<Step> work =
        body.steps().stream()
            .filter(step -> step.call() != null || step.insn() instanceof JumpInsnNode)
            .toList();
    if (work.size() != 1 || work.get(0).call() == null || body.parameters().isEmpty()) {
      return null;
    }
    Step only = work.get(0);
    Step report = new Step(body, body.parameters().get(body.parameters().size() - 1));
    return Type.getArgumentCount(only.call().desc) == 1
            && only.operand(only.operandCount() - 1).contains(report)
        ? only.call()
        : null;
  }

  static boolean isPortCall(Codebase codebase, MethodInsnNode call) {
    return codebase.isA(call.owner, codebase.port)
        && ReportPort.main(codebase).filter(main -> main.getName().equals(call.name)).isPresent();
  }

  static List<Step> portCalls(Codebase codebase) {
    return codebase.bytecode.steps(insn -> true).stream()
        .filter(step -> step.call() != null && isPortCall(codebase, step.call()))
        .toList();
  }

  /** The core's classes that report and publish, themselves or through a helper that they hold. */
  static List<JavaClass> relays(Codebase codebase) {
    List<JavaClass> core = codebase.classes.stream().filter(codebase::inCore).toList();
    List<JavaClass> reporting =
        Stream.concat(
                portCalls(codebase).stream().map(call -> call.body().owner),
                core.stream().filter(type -> holds(type, codebase.port)))
            .filter(type -> codebase.inCore(type) && !type.isAssignableTo(codebase.port.getName()))
            .distinct()
            .toList();
    List<JavaClass> publishing =
        Graphs.closure(reporting, held -> core.stream().filter(type -> holds(type, held)).toList())
            .stream()
            .filter(type -> !publisherPorts(codebase, List.of(type)).isEmpty())
            .toList();
    return publishing.isEmpty() ? reporting : publishing;
  }

  /**
   * The interfaces on which the classes call {@code publish} or, failing that, something like it.
   */
  static List<JavaClass> publisherPorts(Codebase codebase, List<JavaClass> callers) {
    List<JavaClass> exact = receivers(codebase, callers, "publish");
    return exact.isEmpty()
        ? receivers(
            codebase, callers, "(publish|send|dispatch|deliver)(Event|Message|Sync|AndWait)?")
        : exact;
  }

  private static List<JavaClass> receivers(
      Codebase codebase, List<JavaClass> callers, String method) {
    return callers.stream()
        .flatMap(caller -> codebase.bytecode.of(caller).stream())
        .flatMap(body -> body.steps().stream())
        .map(Step::call)
        .filter(call -> call != null && call.name.matches(method))
        .map(call -> codebase.own(call.owner))
        .filter(type -> type != null && Codebase.isAbstract(type) && !type.equals(codebase.port))
        .distinct()
        .toList();
  }

  private static boolean holds(JavaClass type, JavaClass held) {
    return type.getFields().stream()
        .anyMatch(field -> field.getAllInvolvedRawTypes().contains(held));
  }
}
