package outbox.conformance.spring;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.ApplicationContextFactory;
import org.springframework.boot.SpringApplication.AbandonedRunException;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import outbox.conformance.driver.Database;
import outbox.conformance.driver.Settings;

/** The whole application's configuration. It makes a bean only when asked, and starts nothing. */
final class OnDemandContext extends AnnotationConfigApplicationContext {
  private static final Database NO_DATABASE =
      new Database("jdbc:postgresql://127.0.0.1:1/none", "none", "");
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Settings KAFKA_SELECTED =
      new Settings(NO_DATABASE, 1, 1, MINUTE, MINUTE, "kafka", null, false, false);

  private final Set<String> disposable;

  private OnDemandContext(Set<String> disposable) {
    super(
        new DefaultListableBeanFactory() {
          @Override
          public void registerDisposableBean(String name, DisposableBean bean) {
            disposable.add(name);
            super.registerDisposableBean(name, bean);
          }
        });
    this.disposable = disposable;
  }

  /** These properties go before all others. */
  static OnDemandContext of(SpringDriver driver, Map<String, Object> properties) {
    var context = new OnDemandContext(ConcurrentHashMap.newKeySet());
    var first = new MapPropertySource("outbox-conformance-on-demand", properties);
    var launcher =
        new Launcher(driver, KAFKA_SELECTED) {
          @Override
          protected void refresh(ConfigurableApplicationContext prepared) {
            prepared.getEnvironment().getPropertySources().addFirst(first);
            super.refresh(prepared);
            throw new AbandonedRunException(prepared);
          }
        };
    launcher.setWebApplicationType(WebApplicationType.NONE);
    launcher.setApplicationContextFactory(ApplicationContextFactory.of(() -> context));
    try {
      launcher.launch();
    } catch (AbandonedRunException beforeTheRunners) {
      // They may need a database, and there is none.
    }
    return context;
  }

  /** Whether the bean has any of the callbacks that Spring makes at shutdown. */
  boolean isToldOfClose(NamedBeanHolder<?> bean) {
    return disposable.contains(bean.getBeanName()) || bean.getBeanInstance() instanceof Lifecycle;
  }

  @Override
  protected void finishBeanFactoryInitialization(ConfigurableListableBeanFactory beans) {
    beans.freezeConfiguration();
  }

  @Override
  protected void finishRefresh() {}
}
