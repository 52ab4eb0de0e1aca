package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Whether anything of a report leaves the program: through input and output, or into a library.
 * Checking it, formatting it, or keeping it where nothing reads it does not count.
 */
final class Effects {
  private static final Pattern JDK_OUTPUT =
      Pattern.compile(
          "(?!java/io/(String|ByteArray|CharArray)|.*(Exception|LogRecord|/URI)$)"
              + "(java/(io|net|sql|nio/file|nio/channels|util/logging|util/function)/.*"
              + "|java/lang/(System\\$Logger|IO|Appendable|reflect/Method))");

  private static final Set<Integer> TESTS =
      Set.of(Opcodes.IFEQ, Opcodes.IFNE, Opcodes.IFNULL, Opcodes.IFNONNULL);

  /** Calls that only read, convert or fill in. What they give is followed instead. */
  private static final Pattern PREPARES =
      Pattern.compile(
          "<init>|(add|set|with|to|get|is|has|default|writeValueAs|create|append|at)([A-Z].*)?"
              + "|kv|keyValue|entries|of|format|builder|build|notNull|checkNotNull|checkArgument|state|hashCode|equals");

  /** Libraries that compute, and write nowhere unless they are told to. */
  private static final Pattern COMPUTES =
      Pattern.compile(
          ".*(Utils?|Formatter|/Assert|/Validate|/Preconditions|/Strings)"
              + "|(com/fasterxml|tools/jackson|com/google/(gson|common/collect)|org/json)/.*");

  /** A method, with the parameters that hold part of the report. */
  private record Entry(Body body, Set<Integer> carrying, JavaClass self) {}

  private final Codebase codebase;
  private final Tracer tracer;
  private final Set<Entry> open = new HashSet<>();
  private final Set<Step> running = new HashSet<>();
  private final Map<Entry, Boolean> known = new HashMap<>();

  /** The reads of fields in which part of the report is kept. */
  private final Set<Step> kept = new HashSet<>();

  private Effects(Codebase codebase) {
    this.codebase = codebase;
    this.tracer = codebase.tracer;
  }

  static boolean usesReport(Codebase codebase, Reporters.Reporter reporter) {
    Effects effects = new Effects(codebase);
    boolean direct =
        (reporter.lambda() == null || effects.runs(reporter.lambda(), Set.of(), true, null))
            && (reporter.method() == null
                || effects.enters(reporter.method(), Set.of(1), reporter.type()));
    return direct || effects.readsWhatIsKept(reporter.type());
  }

  /** A queue that another thread writes out is a use. */
  private boolean readsWhatIsKept(JavaClass self) {
    for (int before = 0; before < kept.size(); ) {
      before = kept.size();
      known.clear();
      if (List.copyOf(kept).stream().anyMatch(read -> enters(read.body(), Set.of(), self))) {
        return true;
      }
    }
    return false;
  }

  private boolean enters(Body body, Set<Integer> carrying, JavaClass self) {
    Entry entry = new Entry(body, carrying, self);
    if (!known.containsKey(entry) && open.add(entry)) {
      known.put(entry, hasEffect(entry));
      open.remove(entry);
    }
    return known.getOrDefault(entry, false);
  }

  private boolean hasEffect(Entry entry) {
    Body body = entry.body();
    Set<Step> carriers = new HashSet<>();
    entry.carrying().stream()
        .filter(position -> position < body.parameters().size())
        .forEach(position -> carriers.add(new Step(body, body.parameters().get(position))));
    List<Step> steps = body.steps();
    for (int before = -1; before < carriers.size(); ) {
      before = carriers.size();
      steps.forEach(step -> spread(step, carriers));
    }
    List<AbstractInsnNode> effects =
        steps.stream()
            .filter(step -> isEffect(step, carriers, entry.self()))
            .map(Step::insn)
            .toList();
    return !effects.isEmpty() && steps.stream().noneMatch(step -> switchesOff(step, effects));
  }

  private static Set<Integer> carrying(Step step, Set<Step> carriers) {
    return IntStream.range(0, step.operandCount())
        .filter(position -> step.operand(position).stream().anyMatch(carriers::contains))
        .boxed()
        .collect(Collectors.toSet());
  }

  private void spread(Step step, Set<Step> carriers) {
    Set<Integer> carrying = carrying(step, carriers);
    if (kept.contains(step) || !carrying.isEmpty()) {
      carriers.add(step);
    }
    if (carrying.isEmpty()) {
      return;
    }
    if (Tracer.isWrite(step) && carrying.contains(step.operandCount() - 1)) {
      keep((FieldInsnNode) step.insn());
      fill(step.operand(step.operandCount() - 2), carriers, false);
    } else if (step.opcode() == Opcodes.AASTORE) {
      fill(step.operand(0), carriers, true);
    } else if (step.insn() instanceof MethodInsnNode call) {
      boolean isLibrary = codebase.own(call.owner) == null;
      boolean fillsReceiver = call.name.equals("<init>") || (isLibrary && !isOutput(call));
      for (int position = 0; position < step.operandCount(); position++) {
        // A helper may fill in any local object that it is given.
        boolean isReceiver = position == 0 && call.getOpcode() != Opcodes.INVOKESTATIC;
        if (!carrying.contains(position) && (fillsReceiver || !isLibrary)) {
          fill(step.operand(position), carriers, isReceiver && fillsReceiver);
        }
      }
      for (Step lambda : lambdasGivenTo(step)) {
        IntStream.range(0, lambda.operandCount())
            .forEach(at -> fill(lambda.operand(at), carriers, false));
      }
    }
  }

  private static List<Step> lambdasGivenTo(Step call) {
    return IntStream.range(0, call.operandCount())
        .mapToObj(call::operand)
        .flatMap(List::stream)
        .filter(given -> given.lambda() != null)
        .toList();
  }

  /**
   * Marks objects that part of the report is put into, or that it may be, if the method made them.
   */
  private void fill(List<Step> objects, Set<Step> carriers, boolean surely) {
    for (Step object : objects) {
      if (object.insn() instanceof FieldInsnNode field) {
        if (surely && isMutable(field)) {
          keep(field);
        }
      } else if (surely ? !object.isThis() : object.opcode() == Opcodes.NEW || isFresh(object)) {
        // A chain of calls fills what it began with.
        if (carriers.add(object)
            && object.insn() instanceof MethodInsnNode call
            && Tracer.isVirtual(call)) {
          fill(object.operand(0), carriers, false);
        }
      }
    }
  }

  private static boolean isFresh(Step value) {
    return value.insn() instanceof MethodInsnNode call && !call.desc.endsWith("Logger;");
  }

  /** A logger or a formatter that is handed the report does not keep it. */
  private static boolean isMutable(FieldInsnNode field) {
    return field.desc.matches(
        "\\[.*|Ljava/util/(?!logging|regex).*|Ljava/lang/(StringBu|ThreadLocal).*");
  }

  private void keep(FieldInsnNode field) {
    tracer.accesses(field).stream().filter(access -> !Tracer.isWrite(access)).forEach(kept::add);
  }

  private boolean isEffect(Step step, Set<Step> carriers, JavaClass self) {
    if (!(step.insn() instanceof MethodInsnNode call)) {
      return false;
    }
    Set<Integer> carrying = carrying(step, carriers);
    if (carrying.isEmpty()) {
      return false;
    }
    // A diagnostic context is written only with a log line.
    if (call.owner.matches(".*/(MDC|ThreadContext)")) {
      return codebase.bytecode.of(step.body().owner).stream()
          .flatMap(body -> body.steps().stream())
          .anyMatch(
              other -> other.call() != null && other.call().name.matches("log|error|warn|info"));
    }
    List<Step> lambdas = lambdasGivenTo(step);
    boolean isFed =
        carrying.stream().anyMatch(position -> !lambdas.containsAll(step.operand(position)));
    if (lambdas.stream()
        .anyMatch(lambda -> runs(lambda, carrying(lambda, carriers), isFed, self))) {
      return true;
    }
    // A task of the project's own runs when the JDK is given it.
    if (call.owner.matches("java/(lang/Thread|util/concurrent/.*)")
        && carrying.stream()
            .flatMap(position -> step.operand(position).stream())
            .anyMatch(this::isTaskWithEffect)) {
      return true;
    }
    // A logger takes a supplier of its message. An executor only runs what it is given.
    if (!lambdas.isEmpty() && call.name.matches("execute|submit|schedule.*|run.*")) {
      return false;
    }
    return calls(call, step.operand(0), carrying, self);
  }

  private boolean isTaskWithEffect(Step value) {
    JavaClass type = value.made() == null ? null : codebase.own(value.made());
    return codebase
        .bytecode
        .resolve(type, "run", "()V")
        .filter(run -> enters(run, Set.of(0), type))
        .isPresent();
  }

  /** Runs a lambda whose captured values, or whose own arguments, hold part of the report. */
  private boolean runs(Step lambda, Set<Integer> captured, boolean isFed, JavaClass self) {
    MethodInsnNode call = lambda.call();
    Set<Integer> carrying = new HashSet<>(captured);
    if (isFed) {
      int all =
          Type.getArgumentCount(call.desc) + (call.getOpcode() == Opcodes.INVOKESTATIC ? 0 : 1);
      IntStream.range(lambda.operandCount(), all).forEach(carrying::add);
    }
    if (carrying.isEmpty() || !running.add(lambda)) {
      return false;
    }
    boolean hasEffect = calls(call, lambda.operand(0), carrying, self);
    running.remove(lambda);
    return hasEffect;
  }

  private boolean calls(
      MethodInsnNode call, List<Step> receiver, Set<Integer> carrying, JavaClass self) {
    if (!Tracer.isVirtual(call)) {
      return callsDeclared(call, carrying, self);
    }
    if (self != null
        && receiver.stream().anyMatch(Step::isThis)
        && self.isAssignableTo(call.owner.replace('/', '.'))) {
      return callsOn(self, call, carrying);
    }
    // A decorator is judged by handing the report on. What it hands it to is judged on its own.
    if (Reporters.isPortCall(codebase, call) && carrying.contains(1)) {
      return Reporters.all(codebase).size() > 1;
    }
    List<Step> values =
        tracer.values(receiver).stream()
            .filter(value -> value.opcode() != Opcodes.ACONST_NULL)
            .toList();
    if (values.isEmpty()) {
      return callsDeclared(call, carrying, self);
    }
    return values.stream()
        .allMatch(
            value -> {
              if (value.lambda() != null) {
                return runs(
                    value, Set.of(), carrying.stream().anyMatch(position -> position > 0), null);
              }
              JavaClass made = value.made() == null ? null : codebase.own(value.made());
              return made == null
                  ? Graphs.closure(List.of(value), this::receivers).stream()
                          .noneMatch(this::isBlackHole)
                      && callsUnknown(value, call, carrying)
                  : callsOn(made, call, carrying);
            });
  }

  /**
   * A container may inject any implementation, so each must have an effect. Of a collection's, one
   * is enough.
   */
  private boolean callsUnknown(Step value, MethodInsnNode call, Set<Integer> carrying) {
    JavaClass owner = codebase.own(call.owner);
    if (owner == null) {
      return isOutput(call)
          && beansOf(call.owner).stream().allMatch(bean -> runs(bean, Set.of(), true, null));
    }
    List<Boolean> outcomes = new ArrayList<>();
    codebase.concrete(owner).forEach(type -> outcomes.add(callsOn(type, call, carrying)));
    tracer.lambdas.stream()
        .filter(lambda -> codebase.isA(lambda.made(), owner))
        .forEach(
            lambda ->
                outcomes.add(
                    runs(lambda, Set.of(), carrying.stream().anyMatch(at -> at > 0), null)));
    boolean isElement =
        value.call() != null
            || value.opcode() == Opcodes.AALOAD
            || value.body().method.name.startsWith("lambda$");
    return outcomes.isEmpty()
        ? isOutput(call)
        : isElement ? outcomes.contains(true) : !outcomes.contains(false);
  }

  private boolean callsOn(JavaClass type, MethodInsnNode call, Set<Integer> carrying) {
    return codebase
        .bytecode
        .resolve(type, call.name, call.desc)
        .map(body -> enters(body, carrying, type))
        .orElseGet(() -> !type.isEnum() && isOutput(call));
  }

  private boolean callsDeclared(MethodInsnNode call, Set<Integer> carrying, JavaClass self) {
    List<Body> targets = tracer.targets(call);
    if (targets.isEmpty()) {
      return isOutput(call);
    }
    return targets.stream().anyMatch(target -> enters(target, carrying, self));
  }

  private static boolean isOutput(MethodInsnNode call) {
    if (call.name.equals("printStackTrace")) {
      return call.desc.equals("()V") || call.desc.contains("PrintStream");
    }
    if (call.owner.startsWith("java/") || call.owner.startsWith("[")) {
      return JDK_OUTPUT.matcher(call.owner).matches()
          && !call.name.matches("<init>|test|isLoggable");
    }
    if (COMPUTES.matcher(call.owner).matches()
        && !call.name.matches("(write(?!ValueAs)|log|print|send|error).*")) {
      return false;
    }
    return !PREPARES.matcher(call.name).matches();
  }

  /** What a chain of calls began with. */
  private List<Step> receivers(Step value) {
    return value.insn() instanceof MethodInsnNode call && Tracer.isVirtual(call)
        ? tracer.values(value.operand(0))
        : List.of();
  }

  /** The lambdas that are beans of a type such as {@code Consumer<Report>}. */
  private List<Step> beansOf(String type) {
    return tracer.lambdas.stream()
        .filter(lambda -> lambda.made().equals(type.replace('/', '.')))
        .filter(
            lambda ->
                lambda
                    .body()
                    .declaration()
                    .filter(Beans::isFactory)
                    .filter(
                        method ->
                            method
                                .getReturnType()
                                .getAllInvolvedRawTypes()
                                .contains(codebase.report))
                    .isPresent())
        .toList();
  }

  /** A logger or a stream that is made to drop what it is given. */
  private boolean isBlackHole(Step value) {
    if (value.insn() instanceof FieldInsnNode field) {
      return field.name.equals("NOP_LOGGER");
    }
    if (value.insn() instanceof MethodInsnNode call) {
      return call.name.matches("null(OutputStream|Writer)");
    }
    return value.opcode() == Opcodes.NEW
        && value.body().steps().stream()
            .anyMatch(
                step ->
                    step.insn() instanceof MethodInsnNode call
                        && call.name.equals("<init>")
                        && step.operand(0).contains(value)
                        && step.operand(1).stream().anyMatch(this::isBlackHole));
  }

  /**
   * Whether a constant steers this jump around every effect: always, or by some wiring of a final
   * field.
   */
  private boolean switchesOff(Step step, List<AbstractInsnNode> effects) {
    if (!(step.insn() instanceof JumpInsnNode jump) || !TESTS.contains(jump.getOpcode())) {
      return false;
    }
    List<Step> fields =
        step.operand(0).stream()
            .filter(
                origin ->
                    origin.insn() instanceof FieldInsnNode field
                        && field.desc.matches("Z|L.*")
                        && tracer
                            .declaration(field)
                            .filter(one -> one.getModifiers().contains(JavaModifier.FINAL))
                            .isPresent())
            .toList();
    boolean jumpsOnZero = jump.getOpcode() == Opcodes.IFEQ || jump.getOpcode() == Opcodes.IFNULL;
    List<Integer> constants = tracer.values(fields).stream().map(Step::opcode).toList();
    // Any field is zero until it is written, so only that constant can be said to hold always.
    List<Step> all = tracer.values(step.operand(0));
    boolean mayBeZero =
        constants.contains(Opcodes.ICONST_0)
            || constants.contains(Opcodes.ACONST_NULL)
            || (!all.isEmpty()
                && all.stream().allMatch(value -> value.opcode() == Opcodes.ICONST_0));
    return (mayBeZero && Collections.disjoint(step.body().reachable(jump, jumpsOnZero), effects))
        || (constants.contains(Opcodes.ICONST_1)
            && Collections.disjoint(step.body().reachable(jump, !jumpsOnZero), effects));
  }
}
