package outbox.conformance.spring;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.HashSet;
import java.util.Set;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;

/**
 * An agent that makes the JDK ask {@link SocketGuard} before each connection. Every socket and
 * channel ends in the same few methods, so no client needs a patch of its own.
 */
public final class SocketHooks {
  private static final String NET = "sun.nio.ch.Net";
  private static final String UNIX = "sun.nio.ch.UnixDomainSockets";
  private static final String CONNECT =
      NET + ".connect(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)I";
  private static final String CONNECT_TO_FILE =
      UNIX + ".connect(Ljava/io/FileDescriptor;Ljava/nio/file/Path;)I";
  private static final String LOCAL_ADDRESS =
      NET + ".localAddress(Ljava/io/FileDescriptor;)Ljava/net/InetSocketAddress;";

  private static Instrumentation jvm;

  private SocketHooks() {}

  public static void premain(String arguments, Instrumentation instrumentation) {
    jvm = instrumentation;
  }

  static void install() {
    if (jvm == null) {
      throw new IllegalStateException(
          "Start the driver with `java @.outbox/driver.args`, which keeps it from your own servers."
              + " A test that implements OutboxConformance writes that file.");
    }
    // Netty's native sockets would go around the JDK's.
    System.setProperty("io.netty.transport.noNative", "true");
    Set<String> missing = new HashSet<>(Set.of(CONNECT, CONNECT_TO_FILE, LOCAL_ADDRESS));
    try {
      // Not by a transformer, with which Java 17 crashes on loading classes from an archive.
      jvm.redefineClasses(hooked(NET, missing), hooked(UNIX, missing));
    } catch (IOException | ClassNotFoundException | UnmodifiableClassException cause) {
      throw new IllegalStateException("This JVM's sockets cannot be guarded.", cause);
    }
    if (!missing.isEmpty()) {
      throw new IllegalStateException("This JVM's sockets cannot be guarded. It lacks " + missing);
    }
  }

  /** Takes the methods that the class has out of {@code missing}. */
  private static ClassDefinition hooked(String name, Set<String> missing)
      throws IOException, ClassNotFoundException {
    var writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    var visitor =
        new ClassVisitor(SpringAsmInfo.ASM_VERSION, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String generics, String[] thrown) {
            String id = name + "." + method + type;
            missing.remove(id);
            return new Hook(id, super.visitMethod(access, method, type, generics, thrown));
          }
        };
    new ClassReader(name).accept(visitor, 0);
    return new ClassDefinition(Class.forName(name), writer.toByteArray());
  }

  private static final class Hook extends MethodVisitor implements Opcodes {
    private static final String ADDRESS = "java/net/InetSocketAddress";

    private final String id;

    Hook(String id, MethodVisitor next) {
      super(SpringAsmInfo.ASM_VERSION, next);
      this.id = id;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (id.equals(CONNECT)) {
        visitTypeInsn(NEW, ADDRESS);
        visitInsn(DUP);
        visitVarInsn(ALOAD, 2);
        visitVarInsn(ILOAD, 3);
        visitMethodInsn(INVOKESPECIAL, ADDRESS, "<init>", "(Ljava/net/InetAddress;I)V", false);
        handTo("CONNECTING");
      } else if (id.equals(CONNECT_TO_FILE)) {
        visitVarInsn(ALOAD, 1);
        handTo("CONNECTING");
      }
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == ARETURN && id.equals(LOCAL_ADDRESS)) {
        visitInsn(DUP);
        handTo("BOUND");
      }
      super.visitInsn(opcode);
    }

    /**
     * Gives the top of the stack to the consumer in one of the guard's fields. The JDK's classes
     * cannot link to ours, so they find it by reflection.
     */
    private void handTo(String field) {
      String loader = "java/lang/ClassLoader";
      String consumer = "java/util/function/Consumer";
      visitMethodInsn(INVOKESTATIC, loader, "getSystemClassLoader", "()L" + loader + ";", false);
      visitLdcInsn(SocketGuard.class.getName());
      invoke(loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
      visitLdcInsn(field);
      invoke("java/lang/Class", "getField", "(Ljava/lang/String;)Ljava/lang/reflect/Field;");
      visitInsn(ACONST_NULL);
      invoke("java/lang/reflect/Field", "get", "(Ljava/lang/Object;)Ljava/lang/Object;");
      visitTypeInsn(CHECKCAST, consumer);
      visitInsn(SWAP);
      visitMethodInsn(INVOKEINTERFACE, consumer, "accept", "(Ljava/lang/Object;)V", true);
    }

    private void invoke(String owner, String method, String type) {
      visitMethodInsn(INVOKEVIRTUAL, owner, method, type, false);
    }
  }
}
