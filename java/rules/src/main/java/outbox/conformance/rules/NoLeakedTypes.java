package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaGenericArrayType;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaParameterizedType;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.JavaTypeVariable;
import com.tngtech.archunit.core.domain.JavaWildcardType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import outbox.conformance.rules.Verdict.Fault;

final class NoLeakedTypes {
  private final Codebase codebase;
  private final Packages ports;
  private final Packages internal;
  private final Packages allowed;
  private final List<Fault> faults = new ArrayList<>();

  private NoLeakedTypes(Codebase codebase) {
    this.codebase = codebase;
    ports = codebase.matching("ports", codebase.config.ports());
    internal = codebase.matching("internalTypes", codebase.config.internalTypes());
    allowed = new Packages(codebase.config.allowedImports());
  }

  static Verdict judge(Codebase codebase) {
    NoLeakedTypes rule = new NoLeakedTypes(codebase);
    int examined = 0;
    for (JavaClass type : codebase.classes) {
      if (codebase.inRoot(type) || Layers.isEntryPoint(type)) {
        continue;
      }
      if (rule.isPort(type)) {
        rule.search(
            Place.of(type), "the port " + type.getSimpleName(), bases(type), rule.hiddenFrom(type));
      } else if (isPublic(type)) {
        rule.search(
            Place.of(type),
            "a method inherited by " + type.getSimpleName(),
            rule.inherited(type),
            none -> false);
      }
      for (JavaMethod method : type.getMethods()) {
        if (isOffered(method) && !Beans.isFactory(method)) {
          rule.examine(method);
          examined++;
        }
      }
    }
    return new Verdict(
        rule.faults, Verdict.count(examined, "public method", "public methods") + " examined");
  }

  private void examine(JavaMethod method) {
    JavaClass owner = method.getOwner();
    Place at = Place.of(method);
    if (isPort(owner)) {
      Set<JavaClass> types = new LinkedHashSet<>(method.getAllInvolvedRawTypes());
      types.addAll(method.getExceptionTypes());
      search(at, "the port " + at.text(), types, hiddenFrom(owner));
      return;
    }
    List<JavaMethod> declared =
        owner.getAllMethods().stream()
            .filter(base -> isPort(base.getOwner()) && ReportPort.overrides(method, base))
            .toList();
    // A type that the adapter itself gave to a generic port does not reach the core.
    boolean reachesCore =
        declared.stream()
            .anyMatch(base -> codebase.inCore(base.getOwner()) && !isGeneric(base.getReturnType()));
    boolean isVisible =
        owner.getAllSubclasses().stream().anyMatch(NoLeakedTypes::isPublic) || isPublic(owner);
    // An SDK's callback has the signature that the SDK gives it.
    boolean isCallback =
        owner.getAllRawInterfaces().stream().anyMatch(codebase.sdks::has)
            && Codebase.lineage(owner).stream().noneMatch(this::isPort);
    if ((isVisible && !isCallback) || !declared.isEmpty()) {
      Predicate<JavaClass> hidden = isMarked(owner) ? type -> false : hiddenFrom(owner);
      search(
          at,
          "the return type of " + at.text(),
          method.getReturnType().getAllInvolvedRawTypes(),
          hidden.or(type -> reachesCore && isDetail(type)));
    }
  }

  private void search(
      Place at, String role, Collection<JavaClass> types, Predicate<JavaClass> isHidden) {
    Graphs.closure(types, this::parts).stream()
        .filter(type -> codebase.sdks.has(type) || isHidden.test(type))
        .findFirst()
        .ifPresent(
            leak ->
                faults.add(
                    new Fault(
                        at,
                        "no broker SDK or adapter-internal type in a port or a public return type",
                        role
                            + " exposes "
                            + leak.getName()
                            + (codebase.sdks.has(leak)
                                ? ", from a broker SDK"
                                : ", which is internal to an adapter"),
                        "Keep "
                            + leak.getSimpleName()
                            + " inside the adapter: narrow the method's access, or hand out a type"
                            + " that the core owns.")));
  }

  /**
   * What a caller can get out of one of the project's types. A public one is examined where it is
   * declared.
   */
  private List<JavaClass> parts(JavaClass type) {
    if (!codebase.isOwn(type)) {
      return List.of();
    }
    List<JavaClass> parts =
        new ArrayList<>(
            type.isInterface() ? bases(type) : type.getRawSuperclass().stream().toList());
    type.getFields().stream()
        .filter(NoLeakedTypes::isOffered)
        .forEach(field -> parts.addAll(field.getAllInvolvedRawTypes()));
    if (!isPublic(type)) {
      type.getMethods().stream()
          .filter(NoLeakedTypes::isOffered)
          .forEach(method -> parts.addAll(method.getReturnType().getAllInvolvedRawTypes()));
    }
    return parts;
  }

  /** What the class gives to a generic base of the project's, whose methods return it. */
  private List<JavaClass> inherited(JavaClass type) {
    return type.getSuperclass().stream()
        .filter(base -> codebase.isOwn(base.toErasure()))
        .filter(
            base ->
                base.toErasure().getMethods().stream()
                    .anyMatch(method -> isOffered(method) && isGeneric(method.getReturnType())))
        .flatMap(base -> base.getAllInvolvedRawTypes().stream())
        .toList();
  }

  private static List<JavaClass> bases(JavaClass type) {
    return Stream.<Collection<? extends JavaType>>of(
            type.getSuperclass().stream().toList(), type.getInterfaces(), type.getTypeParameters())
        .flatMap(Collection::stream)
        .flatMap(base -> base.getAllInvolvedRawTypes().stream())
        .toList();
  }

  private Predicate<JavaClass> hiddenFrom(JavaClass owner) {
    return codebase.inCore(owner) ? this::isAdapters : this::isMarked;
  }

  private boolean isPort(JavaClass type) {
    return codebase.isOwn(type)
        && Codebase.isAbstract(type)
        && (codebase.inCore(type)
            || ports.has(type)
            || type.getName().matches(".*(Port|\\bMessage(Broker|Publisher)|\\.ports?\\..*)"));
  }

  private boolean isAdapters(JavaClass type) {
    return codebase.isOwn(type) && !codebase.inCore(type) && !allowed.has(type);
  }

  /** An adapter's own implementation of a core type is how it fulfils a port. */
  private boolean isDetail(JavaClass type) {
    return isAdapters(type) && Codebase.lineage(type).stream().noneMatch(this::isPort);
  }

  private boolean isMarked(JavaClass type) {
    return internal.has(type) || (isAdapters(type) && type.getName().contains(".internal."));
  }

  private static boolean isGeneric(JavaType type) {
    return type instanceof JavaTypeVariable
        || (type instanceof JavaGenericArrayType array && isGeneric(array.getComponentType()))
        || (type instanceof JavaWildcardType wildcard
            && wildcard.getUpperBounds().stream().anyMatch(NoLeakedTypes::isGeneric))
        || (type instanceof JavaParameterizedType generic
            && generic.getActualTypeArguments().stream().anyMatch(NoLeakedTypes::isGeneric));
  }

  private static boolean isPublic(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(NoLeakedTypes::isPublic).orElse(true);
  }

  private static boolean isOffered(JavaMember member) {
    return member.getModifiers().contains(JavaModifier.PUBLIC)
        && !member.getModifiers().contains(JavaModifier.SYNTHETIC);
  }
}
