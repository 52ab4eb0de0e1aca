package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaAnnotation;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaParameterizedType;
import com.tngtech.archunit.core.domain.JavaType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import outbox.conformance.rules.Verdict.Fault;

/** A container may wrap a bean in a proxy, and with it in one transaction around every send. */
final class RelayNotABean {
  private RelayNotABean() {}

  static Verdict judge(Codebase codebase) {
    List<JavaClass> relays = Reporters.relays(codebase);
    if (relays.isEmpty()) {
      return Verdict.leftOut(
          "no class of the core uses " + codebase.port.getSimpleName() + ", so no relay was found");
    }
    List<Fault> faults = new ArrayList<>();
    for (JavaClass relay : relays) {
      BiConsumer<Place, String> fault =
          (at, how) ->
              faults.add(
                  new Fault(
                      at,
                      "the relay to be constructed by hand, and to be no bean",
                      relay.getSimpleName() + " is a bean: " + at.text() + " " + how,
                      "Construct the relay with new inside the bean that schedules it, and do not"
                          + " expose it."));
      Predicate<String> isRelay = name -> name != null && codebase.isA(name, relay);
      for (JavaClass type : codebase.classes) {
        if (isRelay.test(type.getName()) && Beans.isComponent(type)) {
          fault.accept(Place.of(type), "is annotated as a component");
        }
        if (type.getAnnotations().stream().anyMatch(annotation -> registers(annotation, relay))) {
          fault.accept(Place.of(type), "imports it or scans for it");
        }
      }
      for (Body body : codebase.bytecode.bodies) {
        Predicate<List<Step>> holdsRelay =
            origins ->
                codebase.tracer.values(origins).stream()
                    .anyMatch(
                        value -> isRelay.test(value.made()) || isRelay.test(value.classLiteral()));
        body.declaration()
            .filter(Beans::isFactory)
            .filter(
                method ->
                    isRelay.test(beanType(method.getReturnType()).getName())
                        || holdsRelay.test(codebase.tracer.results(body)))
            .ifPresent(method -> fault.accept(Place.of(method), "returns it"));
        for (Step step : body.steps()) {
          if (step.call() != null
              && step.call()
                  .name
                  .matches("register(Bean|Singleton)?|(generic|root)BeanDefinition|setBeanClass")
              && codebase.banned.has(step.call().owner.replace('/', '.'))
              && IntStream.range(0, step.operandCount())
                  .mapToObj(step::operand)
                  .map(given -> supplied(codebase.tracer, given))
                  .anyMatch(holdsRelay)) {
            fault.accept(step.place(), "registers it");
          }
        }
      }
    }
    return new Verdict(
        faults,
        "No bean among %d classes is %s"
            .formatted(
                codebase.classes.size(),
                relays.stream().map(JavaClass::getSimpleName).collect(Collectors.joining(" or "))));
  }

  private static JavaClass beanType(JavaType type) {
    return type instanceof JavaParameterizedType generic
            && type.toErasure().getSimpleName().equals("FactoryBean")
        ? generic.getActualTypeArguments().get(0).toErasure()
        : type.toErasure();
  }

  /** The values, and what the lambdas among them return. */
  private static List<Step> supplied(Tracer tracer, List<Step> values) {
    Stream<Step> results =
        values.stream()
            .filter(value -> value.lambda() != null)
            .flatMap(lambda -> tracer.targets(lambda.call()).stream())
            .flatMap(body -> tracer.results(body).stream());
    return Stream.concat(values.stream(), results).toList();
  }

  private static boolean registers(JavaAnnotation<?> annotation, JavaClass relay) {
    return switch (annotation.getRawType().getSimpleName()) {
      case "Import" -> values(annotation, "value").anyMatch(relay::equals);
      case "ComponentScan" ->
          selects(annotation, "includeFilters", relay)
              && !selects(annotation, "excludeFilters", relay);
      default -> false;
    };
  }

  private static boolean selects(JavaAnnotation<?> scan, String filters, JavaClass relay) {
    return values(scan, filters)
        .map(filter -> (JavaAnnotation<?>) filter)
        .flatMap(
            filter -> Stream.of("value", "classes", "pattern").flatMap(key -> values(filter, key)))
        .anyMatch(
            wanted ->
                wanted instanceof JavaClass type
                    ? relay.isAssignableTo(type.getName())
                        || relay.isMetaAnnotatedWith(type.getName())
                    : matches(relay.getName(), wanted.toString()));
  }

  private static boolean matches(String name, String pattern) {
    try {
      return name.matches(pattern);
    } catch (PatternSyntaxException e) {
      // A filter's pattern may be AspectJ's.
      return false;
    }
  }

  private static Stream<Object> values(JavaAnnotation<?> annotation, String key) {
    return annotation.get(key).stream()
        .flatMap(value -> value instanceof Object[] many ? Arrays.stream(many) : Stream.of(value));
  }
}
