package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * One method's code. A value is known by the instruction that made it, or the parameter that
 * brought it.
 */
final class Body {
  final JavaClass owner;
  final MethodNode method;

  /** A stand-in instruction for each parameter, with {@code this} first. */
  private final List<AbstractInsnNode> parameters = new ArrayList<>();

  private final Map<AbstractInsnNode, List<? extends SourceValue>> operands = new HashMap<>();
  private final Map<Integer, Set<Integer>> successors = new HashMap<>();
  private boolean analyzed;

  Body(JavaClass owner, MethodNode method) {
    this.owner = owner;
    this.method = method;
  }

  List<Step> steps() {
    return Arrays.stream(method.instructions.toArray())
        .filter(insn -> insn.getOpcode() >= 0)
        .map(insn -> new Step(this, insn))
        .toList();
  }

  boolean isStatic() {
    return (method.access & Opcodes.ACC_STATIC) != 0;
  }

  /** A lambda's body goes by the name of the method that holds it. */
  String name() {
    String name = method.name.replaceFirst("^lambda\\$(.*)\\$\\d+$", "$1");
    return Place.nameOf(owner) + (name.matches("<.*|static|new") ? "" : "." + name);
  }

  Optional<JavaCodeUnit> declaration() {
    return owner.getCodeUnits().stream()
        .filter(
            unit -> unit.getName().equals(method.name) && unit.getDescriptor().equals(method.desc))
        .findFirst();
  }

  List<AbstractInsnNode> parameters() {
    analyze();
    return parameters;
  }

  List<? extends SourceValue> operands(AbstractInsnNode insn) {
    analyze();
    return operands.getOrDefault(insn, List.of());
  }

  /** The instructions that can run, if the given jump is always taken, or never. */
  Set<AbstractInsnNode> reachable(JumpInsnNode jump, boolean taken) {
    analyze();
    InsnList code = method.instructions;
    int decided = code.indexOf(jump);
    Set<Integer> only = Set.of(taken ? code.indexOf(jump.label) : decided + 1);
    return Graphs.closure(
            List.of(0), at -> at == decided ? only : successors.getOrDefault(at, Set.of()))
        .stream()
        .map(code::get)
        .collect(Collectors.toSet());
  }

  private void analyze() {
    if (analyzed) {
      return;
    }
    analyzed = true;
    try {
      new Analyzer<>(new Origins()) {
        @Override
        protected void newControlFlowEdge(int from, int to) {
          successors.computeIfAbsent(from, key -> new HashSet<>()).add(to);
        }

        @Override
        protected boolean newControlFlowExceptionEdge(int from, int to) {
          newControlFlowEdge(from, to);
          return true;
        }
      }.analyze(owner.getName().replace('.', '/'), method);
    } catch (AnalyzerException e) {
      throw new ConfigException(name() + " is not valid bytecode: " + e.getMessage());
    }
  }

  /** Sees through variables and casts, and notes what each instruction takes. */
  private final class Origins extends SourceInterpreter {
    Origins() {
      super(Opcodes.ASM9);
    }

    @Override
    public SourceValue newParameterValue(boolean isInstanceMethod, int local, Type type) {
      AbstractInsnNode parameter = new InsnNode(Opcodes.NOP);
      parameters.add(parameter);
      return new SourceValue(type.getSize(), parameter);
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode insn, SourceValue value) {
      return value;
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode insn, SourceValue value) {
      operands.put(insn, List.of(value));
      return insn.getOpcode() == Opcodes.CHECKCAST ? value : super.unaryOperation(insn, value);
    }

    @Override
    public SourceValue binaryOperation(AbstractInsnNode insn, SourceValue a, SourceValue b) {
      operands.put(insn, List.of(a, b));
      return super.binaryOperation(insn, a, b);
    }

    @Override
    public SourceValue ternaryOperation(
        AbstractInsnNode insn, SourceValue a, SourceValue b, SourceValue c) {
      operands.put(insn, List.of(a, b, c));
      return super.ternaryOperation(insn, a, b, c);
    }

    @Override
    public SourceValue naryOperation(AbstractInsnNode insn, List<? extends SourceValue> values) {
      operands.put(insn, List.copyOf(values));
      return super.naryOperation(insn, values);
    }
  }
}
