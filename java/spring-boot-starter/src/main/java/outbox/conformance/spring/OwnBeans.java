package outbox.conformance.spring;

import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.CommandLineRunner;
import org.springframework.context.ApplicationListener;
import org.springframework.context.Lifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The singletons that Spring itself does not declare. Each check gets new ones. */
final class OwnBeans {
  /** Spring calls these once, while it boots, or holds on to them. */
  private static final List<Class<?>> PART_OF_BOOTING =
      List.of(
          Advisor.class,
          ApplicationListener.class,
          ApplicationRunner.class,
          BeanFactoryPostProcessor.class,
          BeanPostProcessor.class,
          CommandLineRunner.class,
          FactoryBean.class,
          Lifecycle.class,
          SmartInitializingSingleton.class);

  final List<String> names;
  private final DefaultListableBeanFactory beans;

  OwnBeans(DefaultListableBeanFactory beans) {
    this.beans = beans;
    names = existing();
  }

  Class<?> typeOf(String name) {
    return ClassUtils.getUserClass(beans.getSingleton(name));
  }

  /** Why making them anew would not be the same as booting. */
  Optional<String> obstacle() {
    return names.stream().flatMap(this::obstacles).findFirst();
  }

  /** Also the lazy ones, which were made after booting. */
  void destroy() {
    existing().forEach(beans::destroySingleton);
  }

  void create() {
    names.forEach(beans::getBean);
  }

  private List<String> existing() {
    return Arrays.stream(beans.getBeanDefinitionNames()).filter(this::isOwn).toList();
  }

  private boolean isOwn(String name) {
    if (!beans.containsSingleton(name)) return false;
    var definition = (RootBeanDefinition) beans.getMergedBeanDefinition(name);
    var factory = definition.getResolvedFactoryMethod();
    // An auto-configuration's bean may be a library's, and a repository's is a Spring factory.
    Class<?> declarer = factory == null ? typeOf(name) : factory.getDeclaringClass();
    return !declarer.getName().startsWith("org.springframework.");
  }

  private Stream<String> obstacles(String name) {
    Class<?> type = typeOf(name);
    Stream<Annotation> annotations =
        Stream.concat(
            Arrays.stream(type.getAnnotations()),
            Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type))
                .flatMap(method -> Arrays.stream(method.getAnnotations())));
    if (PART_OF_BOOTING.stream().anyMatch(hook -> hook.isAssignableFrom(type))
        || annotations.anyMatch(
            each -> each.annotationType().getSimpleName().matches("Aspect|.*Listener"))) {
      return Stream.of("the bean " + name + " takes part in booting");
    }
    return Arrays.stream(beans.getDependentBeans(name))
        .filter(dependent -> beans.containsSingleton(dependent) && !names.contains(dependent))
        .map(dependent -> "Spring's bean " + dependent + " holds the bean " + name);
  }
}
