package outbox.conformance.driver.contracts;

import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Java cannot build the input, which counts as a refusal. */
public final class Impossible extends RuntimeException {
  public Impossible(String why) {
    super("impossible: " + why);
  }

  /** Returns if code in another package could construct this type or a subtype. */
  public static void ifClosed(Class<?> type) {
    if (isClosed(type)) throw new Impossible(type.getName() + " has no constructor to call");
  }

  private static boolean isClosed(Class<?> type) {
    if (type.isSealed()
        && !Arrays.stream(type.getPermittedSubclasses()).allMatch(Impossible::isClosed))
      return false;
    if (!Modifier.isPublic(type.getModifiers()) && !Modifier.isProtected(type.getModifiers()))
      return true;
    if (type.isInterface()) return type.isSealed();
    boolean extensible = !type.isSealed() && !Modifier.isFinal(type.getModifiers());
    int callable = Modifier.PUBLIC | (extensible ? Modifier.PROTECTED : 0);
    return Arrays.stream(type.getDeclaredConstructors())
        .noneMatch(each -> (each.getModifiers() & callable) != 0);
  }
}
