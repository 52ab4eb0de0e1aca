package outbox.conformance.spring;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.util.ReflectionUtils;

/** The method that production's scheduler calls. */
record EntryPoint(String beanName, Method method) {
  static final BiPredicate<Class<?>, Method> SCHEDULED =
      (type, method) ->
          AnnotatedElementUtils.hasAnnotation(method, Scheduled.class)
              || AnnotatedElementUtils.hasAnnotation(method, Schedules.class);

  /** Those that the glue names, or else all that are {@code @Scheduled}. */
  static List<EntryPoint> candidates(
      SpringDriver driver, ApplicationContext context, OwnBeans own) {
    return find(context, own, driver.entry == null ? SCHEDULED : driver.entry);
  }

  static List<EntryPoint> find(
      ApplicationContext context, OwnBeans own, BiPredicate<Class<?>, Method> chosen) {
    List<EntryPoint> found = new ArrayList<>();
    for (String name : own.names) {
      Class<?> type = AopProxyUtils.ultimateTargetClass(context.getBean(name));
      for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type)) {
        if (chosen.test(type, method) && method.getParameterCount() == 0) {
          found.add(new EntryPoint(name, method));
        }
      }
    }
    return found;
  }

  static BiPredicate<Class<?>, Method> named(Class<?> owner, String name) {
    return (type, method) -> owner.isAssignableFrom(type) && method.getName().equals(name);
  }

  boolean isAsync(ApplicationContext context) {
    return context.getBeanNamesForType(AsyncAnnotationBeanPostProcessor.class).length > 0
        && (AnnotatedElementUtils.hasAnnotation(method, Async.class)
            || AnnotatedElementUtils.hasAnnotation(method.getDeclaringClass(), Async.class));
  }

  /** Calls through the bean's proxy, so that {@code @Transactional} and the like apply. */
  void run(ApplicationContext context) {
    Object bean = context.getBean(beanName);
    Method invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
    ReflectionUtils.makeAccessible(invocable);
    ReflectionUtils.invokeMethod(invocable, bean);
  }

  @Override
  public String toString() {
    return method.getDeclaringClass().getName() + "#" + method.getName();
  }
}
