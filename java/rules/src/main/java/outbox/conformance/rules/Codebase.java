package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The compiled classes, as the config describes them. */
final class Codebase {
  final Request config;

  /** The production classes, by name. A library's classes in the same folder are not among them. */
  final List<JavaClass> classes;

  final Bytecode bytecode;
  final Tracer tracer;
  final Packages banned;
  final Packages sdks;
  final JavaClass report;
  final JavaClass port;
  private final Map<String, JavaClass> byName = new HashMap<>();
  private final Packages core;
  private final Map<String, Packages> outerLayers = new LinkedHashMap<>();

  Codebase(Request config) {
    this.config = config;
    banned = new Packages(config.bannedLibraries());
    sdks = new Packages(config.brokerSdks());
    core = new Packages(config.core());
    Packages platform = new Packages(List.of("jakarta..", "javax.."));
    classes =
        read(config.classes()).stream()
            .filter(
                type -> inCore(type) || !(banned.has(type) || sdks.has(type) || platform.has(type)))
            .toList();
    classes.forEach(type -> byName.put(type.getName(), type));
    matching("core", config.core());
    config
        .layers()
        .forEach((name, patterns) -> outerLayers.put(name, matching("layers." + name, patterns)));
    outerLayers.put("bootstrap", matching("compositionRoot", config.compositionRoot()));
    outerLayers.put("adapters", matching("adapters", config.adapters()));
    if (!config.compositionRoot().isEmpty() && classes.stream().noneMatch(this::inRoot)) {
      throw new ConfigException(
          "The compositionRoot patterns match no class outside the other layers");
    }
    if (classes.stream().noneMatch(this::inCore)) {
      throw new ConfigException("The core patterns exclude every class that they match");
    }
    report = named("reportType", config.reportType());
    port = named("reportPort", config.reportPort());
    bytecode = new Bytecode(classes);
    tracer = new Tracer(this);
  }

  static List<JavaClass> read(List<String> folders) {
    Bytecode.demandReadable(folders);
    return new ClassFileImporter()
        .importPaths(folders.stream().map(Path::of).toList()).stream()
            .sorted(Comparator.comparing(JavaClass::getName))
            .toList();
  }

  /** A pattern that holds no class is refused: it would pass anything. */
  Packages matching(String key, List<String> patterns) {
    for (String pattern : patterns) {
      if (!pattern.startsWith("!")
          && classes.stream().noneMatch(new Packages(List.of(pattern))::has)) {
        throw new ConfigException(
            "The %s pattern \"%s\" matches no class. The packages are %s"
                .formatted(
                    key,
                    pattern,
                    classes.stream().map(JavaClass::getPackageName).distinct().limit(12).toList()));
      }
    }
    return new Packages(patterns);
  }

  /** The class that a config key names, or null if the key is not set. */
  JavaClass named(String key, String name) {
    if (name == null) {
      return null;
    }
    String suffix = "." + name.replace('$', '.');
    List<JavaClass> all =
        classes.stream()
            .filter(type -> ("." + type.getName().replace('$', '.')).endsWith(suffix))
            .toList();
    List<JavaClass> inCore = all.stream().filter(this::inCore).toList();
    List<JavaClass> found = inCore.isEmpty() ? all : inCore;
    if (found.size() == 1) {
      return found.get(0);
    }
    throw new ConfigException(
        "The %s \"%s\" %s"
            .formatted(
                key,
                name,
                found.isEmpty()
                    ? "matches no class"
                    : "is ambiguous. Write one of "
                        + found.stream().map(JavaClass::getName).toList()));
  }

  /** The project's class of this binary or internal name, or null. */
  JavaClass own(String name) {
    return byName.get(name.replace('/', '.'));
  }

  boolean isOwn(JavaClass type) {
    return byName.containsKey(type.getName());
  }

  boolean isA(String name, JavaClass base) {
    return own(name) != null && own(name).isAssignableTo(base.getName());
  }

  List<JavaClass> concrete(JavaClass base) {
    return classes.stream()
        .filter(type -> type.isAssignableTo(base.getName()) && !isAbstract(type))
        .toList();
  }

  static boolean isAbstract(JavaClass type) {
    return type.isInterface() || type.getModifiers().contains(JavaModifier.ABSTRACT);
  }

  /** The class and all that it extends or implements. */
  static List<JavaClass> lineage(JavaClass type) {
    List<JavaClass> all = new ArrayList<>(type.getClassHierarchy());
    all.addAll(type.getAllRawInterfaces());
    return all;
  }

  boolean inCore(JavaClass type) {
    return core.has(type);
  }

  boolean inRoot(JavaClass type) {
    return "bootstrap".equals(configuredLayer(type));
  }

  /** Where patterns overlap, the core comes first, and then the longest. */
  String configuredLayer(JavaClass type) {
    if (inCore(type)) {
      return "core";
    }
    return outerLayers.keySet().stream()
        .filter(layer -> outerLayers.get(layer).has(type))
        .max(Comparator.comparing(layer -> outerLayers.get(layer).closeness(type.getName())))
        .orElse(null);
  }

  /** The folders that hold the core and nothing else. */
  List<String> coreFolders() {
    return config.classes().stream().filter(this::holdsOnlyCore).toList();
  }

  private boolean holdsOnlyCore(String folder) {
    List<JavaClass> held =
        classes.stream()
            .filter(type -> Bytecode.fileOf(type).startsWith(folder))
            .filter(type -> !type.getSimpleName().endsWith("-info"))
            .toList();
    return !held.isEmpty() && held.stream().allMatch(this::inCore);
  }

  List<Verdict.Fault> ownedByCore(JavaClass type) {
    return inCore(type)
        ? List.of()
        : List.of(
            new Verdict.Fault(
                Place.of(type),
                type.getSimpleName() + " to belong to the core",
                type.getSimpleName() + " is outside the core",
                "Move it into the core."));
  }
}
