package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Follows a value back through fields, parameters and results, to where the project makes it or
 * loses sight of it.
 */
final class Tracer {
  private final Codebase codebase;
  private final Map<String, List<Step>> callsByMethod = new HashMap<>();
  private final Map<String, List<Step>> accessesByField = new HashMap<>();
  final List<Step> lambdas = new ArrayList<>();

  Tracer(Codebase codebase) {
    this.codebase = codebase;
    for (Step step : codebase.bytecode.steps(insn -> true)) {
      MethodInsnNode call = step.call();
      if (call != null) {
        callsByMethod.computeIfAbsent(call.name + call.desc, key -> new ArrayList<>()).add(step);
      } else if (step.insn() instanceof FieldInsnNode field) {
        accessesByField.computeIfAbsent(nameOf(field), key -> new ArrayList<>()).add(step);
      }
      if (step.lambda() != null) {
        lambdas.add(step);
      }
    }
  }

  List<Step> values(List<Step> origins) {
    return Graphs.closure(origins, this::sources).stream()
        .filter(step -> sources(step).isEmpty())
        .toList();
  }

  List<Step> results(Body body) {
    return body.steps().stream()
        .filter(step -> step.opcode() >= Opcodes.IRETURN && step.opcode() <= Opcodes.ARETURN)
        .flatMap(step -> step.operand(0).stream())
        .toList();
  }

  static boolean isWrite(Step access) {
    return access.opcode() == Opcodes.PUTFIELD || access.opcode() == Opcodes.PUTSTATIC;
  }

  List<Step> accesses(FieldInsnNode field) {
    return accessesByField.getOrDefault(nameOf(field), List.of());
  }

  Optional<JavaField> declaration(FieldInsnNode field) {
    return Stream.ofNullable(codebase.own(field.owner))
        .flatMap(owner -> Codebase.lineage(owner).stream())
        .flatMap(owner -> owner.tryGetField(field.name).stream())
        .findFirst();
  }

  /** Every body of the project's that the call may run, lambdas aside. */
  List<Body> targets(MethodInsnNode call) {
    JavaClass owner = codebase.own(call.owner);
    if (owner == null) {
      return List.of();
    }
    return (isVirtual(call) ? codebase.concrete(owner) : List.of(owner))
        .stream()
            .flatMap(type -> codebase.bytecode.resolve(type, call.name, call.desc).stream())
            .distinct()
            .toList();
  }

  static boolean isVirtual(MethodInsnNode call) {
    return call.getOpcode() == Opcodes.INVOKEVIRTUAL || call.getOpcode() == Opcodes.INVOKEINTERFACE;
  }

  private String nameOf(FieldInsnNode field) {
    return declaration(field).map(JavaField::getFullName).orElse(field.owner + "." + field.name);
  }

  private List<Step> sources(Step step) {
    if (step.insn() instanceof FieldInsnNode field) {
      if (declaration(field)
          .filter(one -> Beans.has(one.getAnnotations(), "Autowired|Inject|Value|Resource"))
          .isPresent()) {
        return List.of();
      }
      return accesses(field).stream()
          .filter(Tracer::isWrite)
          .flatMap(write -> write.operand(write.operandCount() - 1).stream())
          .toList();
    }
    if (step.insn() instanceof MethodInsnNode call) {
      if (call.name.matches("requireNonNull|checkNotNull")
          && call.getOpcode() == Opcodes.INVOKESTATIC) {
        return step.operand(0);
      }
      return targets(call).stream().flatMap(target -> results(target).stream()).toList();
    }
    Body body = step.body();
    int position = body.parameters().indexOf(step.insn());
    if (position < 0 || step.isThis()) {
      return List.of();
    }
    return callsByMethod.getOrDefault(body.method.name + body.method.desc, List.of()).stream()
        .filter(caller -> targets(caller.call()).contains(body))
        .flatMap(caller -> caller.operand(position).stream())
        .toList();
  }
}
