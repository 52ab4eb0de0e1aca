package outbox.conformance.rules;

import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** An instruction in its method, which also stands for the value that it makes. */
record Step(Body body, AbstractInsnNode insn) {
  int opcode() {
    return insn.getOpcode();
  }

  int operandCount() {
    return body.operands(insn).size();
  }

  /** What may have made the operand. A call's receiver is its first. */
  List<Step> operand(int position) {
    if (position < 0 || position >= operandCount()) {
      return List.of();
    }
    return body.operands(insn).get(position).insns.stream()
        .map(origin -> new Step(body, origin))
        .toList();
  }

  boolean isThis() {
    return !body.isStatic() && body.parameters().get(0) == insn;
  }

  /** The method behind a lambda or a method reference, or null if this makes neither. */
  Handle lambda() {
    return insn instanceof InvokeDynamicInsnNode made
            && made.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
        ? (Handle) made.bsmArgs[1]
        : null;
  }

  /** The method that is called here, or that a lambda or a method reference made here will call. */
  MethodInsnNode call() {
    Handle handle = lambda();
    if (handle == null) {
      return insn instanceof MethodInsnNode call ? call : null;
    }
    int opcode =
        switch (handle.getTag()) {
          case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
          case Opcodes.H_INVOKEVIRTUAL, Opcodes.H_INVOKEINTERFACE -> Opcodes.INVOKEVIRTUAL;
          default -> Opcodes.INVOKESPECIAL;
        };
    return new MethodInsnNode(opcode, handle.getOwner(), handle.getName(), handle.getDesc());
  }

  /** The class or interface of the object that is made here, or null. */
  String made() {
    if (lambda() != null) {
      return Type.getReturnType(((InvokeDynamicInsnNode) insn).desc).getClassName();
    }
    return opcode() == Opcodes.NEW ? ((TypeInsnNode) insn).desc.replace('/', '.') : null;
  }

  /** The class of a literal such as {@code Relay.class}, or null. */
  String classLiteral() {
    return insn instanceof LdcInsnNode constant && constant.cst instanceof Type type
        ? type.getClassName()
        : null;
  }

  Place place() {
    AbstractInsnNode at = insn;
    while (at != null && !(at instanceof LineNumberNode)) {
      at = at.getPrevious();
    }
    int line = at instanceof LineNumberNode number ? number.line : 0;
    return Place.of(body.owner, line, body.name().replaceFirst(".*[. ]", ""), body.name());
  }
}
