package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** The classes that a class names, each at the first line that does. */
final class References {
  private static final Pattern NAMED = Pattern.compile("L([^;]+);");

  private References() {}

  static Map<String, Place> of(JavaClass type, Bytecode bytecode) {
    Map<String, Place> found = new TreeMap<>();
    // ArchUnit leaves out casts, the types of lambdas, and those that only pass through a call.
    for (Body body : bytecode.of(type)) {
      for (Step step : body.steps()) {
        of(step).forEach(name -> found.merge(name, step.place(), References::earlier));
      }
    }
    for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
      JavaClass target = dependency.getTargetClass().getBaseComponentType();
      if (!target.isPrimitive()) {
        int line = dependency.getSourceCodeLocation().getLineNumber();
        found.merge(
            target.getName(),
            Place.of(type, line, target.getSimpleName(), Place.nameOf(type)),
            References::earlier);
      }
    }
    for (String name : Bytecode.mentions(type)) {
      found.putIfAbsent(
          name, Place.of(type, 0, name.replaceFirst(".*[.$]", ""), Place.nameOf(type)));
    }
    return found;
  }

  static List<String> of(Step step) {
    String descriptors = "";
    MethodInsnNode call = step.call();
    if (call != null) {
      descriptors = Type.getObjectType(call.owner).getDescriptor() + call.desc;
    }
    if (step.insn() instanceof FieldInsnNode field) {
      descriptors = "L" + field.owner + ";" + field.desc;
    } else if (step.insn() instanceof TypeInsnNode named) {
      descriptors = Type.getObjectType(named.desc).getDescriptor();
    } else if (step.insn() instanceof InvokeDynamicInsnNode dynamic) {
      descriptors += dynamic.desc;
    } else if (step.insn() instanceof LdcInsnNode constant
        && constant.cst instanceof Type literal) {
      descriptors = literal.getDescriptor();
    } else if (step.insn() instanceof LdcInsnNode constant
        && constant.cst instanceof String text
        && text.matches("[a-z]\\w*(\\.\\w+)+\\.[A-Z][\\w$]*")
        && loadsByName(step.body())) {
      return List.of(text);
    }
    return in(descriptors);
  }

  static List<String> in(String descriptors) {
    return NAMED
        .matcher(descriptors)
        .results()
        .map(match -> match.group(1).replace('/', '.'))
        .toList();
  }

  private static boolean loadsByName(Body body) {
    return body.steps().stream()
        .anyMatch(step -> step.call() != null && step.call().name.matches("forName|loadClass"));
  }

  private static Place earlier(Place known, Place other) {
    return other.line() > 0 && (known.line() == 0 || other.line() < known.line()) ? other : known;
  }

  /** How the instruction logs through the JDK with no logger, or null. */
  static String consoleUse(Step step) {
    if (step.insn() instanceof FieldInsnNode field) {
      boolean isStream =
          field.owner.matches("java/lang/System|java/io/FileDescriptor")
              && field.name.matches("out|err");
      return isStream ? field.owner.replaceFirst(".*/", "") + "." + field.name : null;
    }
    MethodInsnNode call = step.call();
    if (call == null) {
      return null;
    }
    if (call.name.equals("printStackTrace") && call.desc.equals("()V")) {
      return "printStackTrace";
    }
    String name = call.owner + "." + call.name;
    return name.matches("java/lang/(System.console|Thread.dumpStack|IO.print.*)")
        ? name.replaceFirst(".*/", "")
        : null;
  }
}
