package outbox.conformance.spring;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.util.ReflectionUtils;

/** The method that production's scheduler calls. */
record EntryPoint(String beanName, Method method) {
  /** Those that the glue names, or else all that are {@code @Scheduled}. */
  static List<EntryPoint> candidates(
      SpringDriver driver, ApplicationContext context, OwnBeans own) {
    List<EntryPoint> found = new ArrayList<>();
    for (String name : own.names) {
      Class<?> type = AopProxyUtils.ultimateTargetClass(context.getBean(name));
      for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type)) {
        boolean chosen =
            driver.entryType == null
                ? AnnotatedElementUtils.hasAnnotation(method, Scheduled.class)
                    || AnnotatedElementUtils.hasAnnotation(method, Schedules.class)
                : driver.entryType.isAssignableFrom(type)
                    && method.getName().equals(driver.entryMethod);
        if (chosen && method.getParameterCount() == 0) found.add(new EntryPoint(name, method));
      }
    }
    return found;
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
