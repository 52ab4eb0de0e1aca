package outbox.conformance.spring;

import java.lang.reflect.Executable;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/** Tells a broker that the suite's stands in for from one that production puts in front of it. */
record Brokers(SpringDriver driver, DefaultListableBeanFactory beans) {
  /**
   * A wrapper stays, and so does a primary bean that bypasses the certified sender. No other check
   * would ever run either.
   */
  boolean stays(String name) {
    if (needsOf(name).contains(driver.broker.type())) return true;
    return driver.kafkaSender != null
        && beans.getBeanDefinition(name).isPrimary()
        && !reachesSender(name, new HashSet<>());
  }

  private boolean reachesSender(String name, Set<String> seen) {
    if (!seen.add(name) || !beans.containsBeanDefinition(name)) return false;
    Class<?> sender = driver.kafkaSender.type();
    Class<?> type = beans.getType(name, false);
    List<Class<?>> needs = needsOf(name);
    if (type != null && sender.isAssignableFrom(type)) return true;
    if (needs.stream().anyMatch(sender::isAssignableFrom)) return true;
    return needs.stream()
        .filter(need -> !need.getName().startsWith("java."))
        .flatMap(need -> Arrays.stream(beans.getBeanNamesForType(need, true, false)))
        .anyMatch(next -> reachesSender(next, seen));
  }

  /** What a bean can be given, read before it is made: also the member of a list or an optional. */
  private List<Class<?>> needsOf(String name) {
    Class<?> type = beans.getType(name, false);
    if (type == null) return List.of();
    Executable factory =
        beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition
            ? definition.getResolvedFactoryMethod()
            : null;
    List<Type> types = new ArrayList<>();
    for (Executable maker :
        factory == null ? type.getDeclaredConstructors() : new Executable[] {factory}) {
      types.addAll(List.of(maker.getGenericParameterTypes()));
    }
    ReflectionUtils.doWithFields(type, field -> types.add(field.getGenericType()));
    List<Class<?>> needs = new ArrayList<>();
    for (Type each : types) {
      var resolvable = ResolvableType.forType(each);
      needs.add(resolvable.resolve());
      needs.addAll(Arrays.asList(resolvable.resolveGenerics()));
    }
    needs.removeIf(Objects::isNull);
    return needs;
  }
}
