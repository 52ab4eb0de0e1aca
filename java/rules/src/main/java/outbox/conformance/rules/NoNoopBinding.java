package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaAnnotation;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import outbox.conformance.rules.Verdict.Fault;

/** Every implementation counts, whatever profile or condition guards it. */
final class NoNoopBinding {
  private NoNoopBinding() {}

  static Verdict judge(Codebase codebase) {
    String port = codebase.port.getSimpleName();
    String expected =
        "every production value of " + port + " to be an implementation that uses the report";
    List<Reporters.Reporter> reporters = Reporters.all(codebase);
    List<Fault> faults = new ArrayList<>();
    for (Reporters.Reporter reporter : reporters) {
      if (!Effects.usesReport(codebase, reporter)) {
        faults.add(
            new Fault(
                reporter.at(),
                expected,
                reporter.name() + " does nothing with the report",
                "Bind the real reporter, with a real logger, under every profile and condition."
                    + " Keep no-ops in tests."));
      }
    }
    for (Step proxy : proxies(codebase)) {
      faults.add(
          new Fault(
              proxy.place(),
              expected,
              "the binding cannot be followed: "
                  + proxy.body().name()
                  + " makes a proxy of "
                  + port,
              "Construct the reporter in plain code."));
    }
    for (Place place : omissions(codebase)) {
      faults.add(
          new Fault(
              place,
              expected,
              place.text() + " may be left with no reporter, so reports are dropped",
              "Make the port a required dependency, and supply it under every profile and"
                  + " condition."));
    }
    if (reporters.isEmpty() && faults.isEmpty()) {
      faults.add(
          new Fault(
              Place.of(codebase.port),
              expected,
              "no production class implements " + port,
              "Implement the port in an adapter, and include that module in classes."));
    }
    return new Verdict(
        faults,
        Verdict.count(reporters.size(), "implementation", "implementations")
            + " of "
            + port
            + " followed to where the report goes");
  }

  private static List<Step> proxies(Codebase codebase) {
    return codebase.bytecode.steps(LdcInsnNode.class::isInstance).stream()
        .filter(
            step -> step.classLiteral() != null && codebase.isA(step.classLiteral(), codebase.port))
        .filter(
            literal ->
                literal.body().steps().stream()
                    .anyMatch(
                        step ->
                            step.call() != null
                                && step.call()
                                    .name
                                    .matches("newProxyInstance|getProxy|mock|asInterfaceInstance")))
        .toList();
  }

  private static List<Place> omissions(Codebase codebase) {
    List<Step> supplied = new ArrayList<>();
    Reporters.portCalls(codebase).forEach(call -> supplied.addAll(call.operand(0)));
    for (Step step : codebase.bytecode.steps(FieldInsnNode.class::isInstance)) {
      if (codebase
              .tracer
              .declaration((FieldInsnNode) step.insn())
              .filter(
                  field ->
                      codebase.inCore(field.getOwner())
                          && field.getAllInvolvedRawTypes().contains(codebase.port))
              .isPresent()
          && !Tracer.isWrite(step)) {
        supplied.add(step);
      }
    }
    for (Body body : codebase.bytecode.bodies) {
      if (codebase.isA(Type.getReturnType(body.method.desc).getClassName(), codebase.port)
          && body.declaration().filter(Beans::isFactory).isPresent()) {
        supplied.addAll(codebase.tracer.results(body));
      }
    }
    List<Place> places = new ArrayList<>();
    codebase.tracer.values(supplied).stream()
        .filter(NoNoopBinding::isNothing)
        .forEach(nothing -> places.add(nothing.place()));
    if (!isAlwaysMade(codebase)) {
      codebase.classes.stream()
          .filter(type -> !insists(codebase, type))
          .flatMap(type -> type.getMembers().stream())
          .filter(member -> injectsOptionally(codebase, member))
          .forEach(member -> places.add(Place.of(member)));
    }
    return places;
  }

  /** Start-up fails if the class demands what its provider or Optional lacks. */
  private static boolean insists(Codebase codebase, JavaClass type) {
    return codebase.bytecode.of(type).stream()
        .flatMap(body -> body.steps().stream())
        .filter(
            step ->
                step.opcode() == Opcodes.CHECKCAST
                    && References.of(step).contains(codebase.port.getName()))
        .flatMap(cast -> cast.operand(0).stream())
        .anyMatch(
            value ->
                value.call() != null
                    && value.call().name.matches("get|getFirst|getObject|orElseThrow"));
  }

  private static boolean isNothing(Step value) {
    return value.opcode() == Opcodes.ACONST_NULL
        || (value.insn() instanceof MethodInsnNode call
            && call.owner.startsWith("java/util/")
            && call.name.matches("empty.*|of")
            && call.desc.startsWith("()"));
  }

  private static boolean isAlwaysMade(Codebase codebase) {
    return codebase.concrete(codebase.port).stream()
            .anyMatch(
                type -> Beans.isComponent(type) && !Beans.isConditional(type.getAnnotations()))
        || codebase.bytecode.steps(insn -> true).stream()
            .filter(step -> step.made() != null && codebase.isA(step.made(), codebase.port))
            // Beside a class, a lambda may only stand for the bean that is missing.
            .filter(step -> step.lambda() == null || codebase.concrete(codebase.port).isEmpty())
            .map(Step::body)
            .anyMatch(
                body ->
                    !Beans.isConditional(body.owner.getAnnotations())
                        && body.declaration()
                            .filter(method -> Beans.isConditional(method.getAnnotations()))
                            .isEmpty());
  }

  private static boolean injectsOptionally(Codebase codebase, JavaMember member) {
    if (member instanceof JavaField field) {
      return Beans.has(field.getAnnotations(), "Autowired|Inject")
          && isOptional(codebase, field.getType(), field.getAnnotations());
    }
    JavaCodeUnit method = (JavaCodeUnit) member;
    return (Beans.isFactory(method) || Beans.isComponent(method.getOwner()))
        && method.getParameters().stream()
            .anyMatch(
                parameter ->
                    isOptional(codebase, parameter.getType(), parameter.getAnnotations())
                        || isOptional(codebase, parameter.getType(), method.getAnnotations()));
  }

  private static boolean isOptional(
      Codebase codebase, JavaType type, Set<? extends JavaAnnotation<?>> annotations) {
    return type.getAllInvolvedRawTypes().contains(codebase.port)
        && (type.toErasure().getSimpleName().matches("Optional|ObjectProvider|List|Set|Collection")
            || Beans.has(annotations, "Nullable")
            || annotations.stream()
                .anyMatch(one -> one.get("required").filter(Boolean.FALSE::equals).isPresent()));
  }
}
