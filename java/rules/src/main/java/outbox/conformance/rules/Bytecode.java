package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;

/** The instructions of each method. ArchUnit shows neither lambdas nor where a value goes. */
final class Bytecode {
  private static final int CLASS_CONSTANT = 7;
  private static final int TEXT_CONSTANT = 1;

  final List<Body> bodies = new ArrayList<>();
  private final Map<String, List<Body>> byClass = new HashMap<>();

  Bytecode(List<JavaClass> classes) {
    for (JavaClass type : classes) {
      List<Body> own =
          read(fileOf(type)).methods.stream()
              .filter(method -> method.instructions.size() > 0)
              .map(method -> new Body(type, method))
              .toList();
      byClass.put(type.getName(), own);
      bodies.addAll(own);
    }
  }

  static Path fileOf(JavaClass type) {
    return Path.of(type.getSource().orElseThrow().getUri());
  }

  /** ArchUnit skips a class that it cannot read, and a violation could lie there. */
  static void demandReadable(List<String> folders) {
    for (String folder : folders) {
      try (Stream<Path> files = Files.walk(Path.of(folder))) {
        files
            .filter(file -> file.toString().endsWith(".class") && Files.isRegularFile(file))
            .forEach(Bytecode::read);
      } catch (IOException | UncheckedIOException e) {
        throw new ConfigException(folder + " cannot be read: " + e);
      }
    }
  }

  private static ClassNode read(Path file) {
    try {
      ClassNode node = new ClassNode();
      open(file).accept(node, ClassReader.SKIP_FRAMES);
      return node;
    } catch (RuntimeException e) {
      throw new ConfigException(file + " cannot be read as a class: " + e);
    }
  }

  /**
   * The classes in the constant pool, which alone shows whose constant the compiler copied, and
   * annotations on types.
   */
  static List<String> mentions(JavaClass type) {
    ClassReader reader = open(fileOf(type));
    char[] buffer = new char[reader.getMaxStringLength()];
    List<String> names = new ArrayList<>();
    for (int item = 1; item < reader.getItemCount(); item++) {
      int offset = reader.getItem(item);
      int tag = offset > 0 ? reader.readByte(offset - 1) : 0;
      if (tag == CLASS_CONSTANT) {
        names.addAll(
            References.in(Type.getObjectType(reader.readUTF8(offset, buffer)).getDescriptor()));
      } else if (tag == TEXT_CONSTANT) {
        String text =
            new String(
                reader.readBytes(offset + 2, reader.readUnsignedShort(offset)),
                StandardCharsets.UTF_8);
        names.addAll(text.matches("L[a-z][\\w/$]*/[\\w$]+;") ? References.in(text) : List.of());
      }
    }
    return names;
  }

  private static ClassReader open(Path file) {
    try {
      return new ClassReader(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Body> of(JavaClass type) {
    return byClass.getOrDefault(type.getName(), List.of());
  }

  /** The body that runs when the method is called on exactly this class, if it is the project's. */
  Optional<Body> resolve(JavaClass type, String name, String descriptor) {
    if (type == null) {
      return Optional.empty();
    }
    return Codebase.lineage(type).stream()
        .flatMap(owner -> of(owner).stream())
        .filter(body -> body.method.name.equals(name) && body.method.desc.equals(descriptor))
        .reduce(
            (first, next) ->
                first.owner.isInterface() && next.owner.isAssignableTo(first.owner.getName())
                    ? next
                    : first);
  }

  List<Step> steps(Predicate<AbstractInsnNode> test) {
    return bodies.stream()
        .flatMap(body -> body.steps().stream())
        .filter(step -> test.test(step.insn()))
        .toList();
  }
}
