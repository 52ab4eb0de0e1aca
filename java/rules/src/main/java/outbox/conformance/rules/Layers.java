package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import outbox.conformance.rules.Verdict.Fault;

final class Layers {
  private Layers() {}

  static Verdict judge(Codebase codebase) {
    Map<JavaClass, String> layers = layersOf(codebase);
    List<Fault> faults = new ArrayList<>();
    layers.forEach(
        (type, layer) -> {
          List<String> allowed = codebase.config.edges().get(layer);
          // A class that belongs to no layer must not launder a reference, so the search goes on
          // through it.
          Map<JavaClass, List<Place>> routes = new HashMap<>(Map.of(type, List.of()));
          Deque<JavaClass> queue = new ArrayDeque<>(List.of(type));
          while (!queue.isEmpty()) {
            JavaClass from = queue.remove();
            References.of(from, codebase.bytecode)
                .forEach(
                    (name, place) -> {
                      JavaClass target = codebase.own(name);
                      List<Place> via =
                          Stream.concat(routes.get(from).stream(), Stream.of(place)).toList();
                      if (target == null || routes.putIfAbsent(target, via) != null) {
                        return;
                      }
                      String other = layers.get(target);
                      if (other == null) {
                        queue.add(target);
                      } else if (!other.equals(layer) && !allowed.contains(other)) {
                        faults.add(
                            new Fault(
                                via.get(0),
                                via,
                                layer
                                    + " to use "
                                    + (allowed.isEmpty()
                                        ? "no other layer"
                                        : "only " + String.join(", ", allowed)),
                                Place.nameOf(type)
                                    + " leads from "
                                    + layer
                                    + " to "
                                    + other
                                    + ": "
                                    + name.replaceAll("\\$\\d+", ""),
                                "Pass the value in, or move it to a layer that "
                                    + layer
                                    + " may use. If this class is wiring, add it to"
                                    + " compositionRoot."));
                      }
                    });
          }
        });
    return new Verdict(
        faults,
        Verdict.count(layers.size(), "class", "classes")
            + " in "
            + Verdict.count(new HashSet<>(layers.values()).size(), "layer", "layers")
            + " examined");
  }

  /**
   * An entry point, an allowed library, or a class outside the configured adapters, has no layer.
   */
  static Map<JavaClass, String> layersOf(Codebase codebase) {
    Packages allowed = new Packages(codebase.config.allowedImports());
    Map<JavaClass, String> layers = new LinkedHashMap<>();
    for (JavaClass type : codebase.classes) {
      String layer = codebase.configuredLayer(type);
      if (layer != null) {
        layers.put(type, layer);
      } else if (codebase.config.adapters().isEmpty()
          && !allowed.has(type)
          && !isEntryPoint(type)) {
        layers.put(type, "adapters");
      }
    }
    return layers;
  }

  static boolean isEntryPoint(JavaClass type) {
    return type.getEnclosingClass().map(Layers::isEntryPoint).orElse(false)
        || type.tryGetMethod("main", String[].class.getName()).isPresent()
        || Beans.has(type.getAnnotations(), "SpringBootApplication");
  }
}
