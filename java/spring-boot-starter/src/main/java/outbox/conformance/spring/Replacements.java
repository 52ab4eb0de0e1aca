package outbox.conformance.spring;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import outbox.conformance.driver.Settings;
import outbox.conformance.driver.Suite;

/** All that differs from production's beans: the broker, the clock, the reporter and the timer. */
final class Replacements implements BeanPostProcessor {
  private static final String BROKER = "outboxConformanceBroker";

  /** Found by type, since its bean's name differs between Spring 6 and 7. */
  private static final Class<?> TIMER = ScheduledAnnotationBeanPostProcessor.class;

  private static final String MESSAGING_CLIENT =
      "org\\.springframework\\.(kafka|amqp|jms)\\..*(Container|ContainerFactory|Admin|FactoryBean)";

  private final SpringDriver driver;
  private final Suite suite;
  final List<String> replacedBrokers = new ArrayList<>();
  volatile Settings settings;

  Replacements(SpringDriver driver, Settings settings, Suite suite) {
    this.driver = driver;
    this.settings = settings;
    this.suite = suite;
  }

  void install(ConfigurableApplicationContext context) {
    var beans = (DefaultListableBeanFactory) context.getBeanFactory();
    String brokerId = settings.providedBroker();
    if (brokerId != null) {
      // Before the configuration is read, so that its conditions see this broker.
      var broker = new RootBeanDefinition(driver.broker.type());
      broker.setInstanceSupplier(() -> driver.broker.create().apply(brokerId, suite));
      beans.registerBeanDefinition(BROKER, broker);
    }
    beans.addBeanPostProcessor(this);
    context.addBeanFactoryPostProcessor(
        afterConfiguration -> {
          var brokers = new Brokers(driver, beans);
          for (String name : beans.getBeanNamesForType(driver.broker.type(), true, false)) {
            if (!name.equals(BROKER) && (brokerId == null || !brokers.stays(name))) {
              replacedBrokers.add(name);
            }
          }
          for (String name : replacedBrokers) {
            if (brokerId != null && beans.getBeanDefinition(name).isPrimary()) {
              beans.getBeanDefinition(BROKER).setPrimary(true);
            }
            beans.removeBeanDefinition(name);
            if (brokerId != null) beans.registerAlias(BROKER, name);
          }
          if (settings.scheduler()) return;
          for (String name : beans.getBeanNamesForType(TIMER, true, false)) {
            beans.removeBeanDefinition(name);
          }
        });
  }

  /** Listeners and admins that were built by hand would keep knocking at production's broker. */
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean.getClass().getName().matches(MESSAGING_CLIENT)) {
      for (String setter : List.of("setAutoStartup", "setAutoCreate")) {
        for (Class<?> flag : List.of(boolean.class, Boolean.class)) {
          var method = ClassUtils.getMethodIfAvailable(bean.getClass(), setter, flag);
          if (method != null) ReflectionUtils.invokeMethod(method, bean, false);
        }
      }
    }
    return bean;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof InstantSource && !driver.realClock && !settings.scheduler()) {
      return bean instanceof Clock clock ? suite.clock().withZone(clock.getZone()) : suite.clock();
    }
    if (settings.forwardsReports() && driver.reporter.isInstance(bean)) {
      InvocationHandler forward =
          (proxy, method, args) -> {
            if (method.getDeclaringClass() == Object.class) return method.invoke(bean, args);
            if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, args);
            suite.report(args[0]);
            return null;
          };
      Class<?>[] port = {driver.reporter};
      return Proxy.newProxyInstance(driver.reporter.getClassLoader(), port, forward);
    }
    return bean;
  }
}
