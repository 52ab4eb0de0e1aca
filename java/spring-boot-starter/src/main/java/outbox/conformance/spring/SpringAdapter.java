package outbox.conformance.spring;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ApplicationContextFactory;
import org.springframework.boot.SpringApplication.AbandonedRunException;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import outbox.conformance.driver.Adapter;
import outbox.conformance.driver.Database;
import outbox.conformance.driver.Endpoint;
import outbox.conformance.driver.Message;
import outbox.conformance.driver.Settings;

/** Reads the whole application's configuration, and makes only the sender and what it needs. */
final class SpringAdapter implements Adapter {
  private static final Database NO_DATABASE =
      new Database("jdbc:postgresql://127.0.0.1:1/none", "none", "");
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Settings KAFKA_SELECTED =
      new Settings(NO_DATABASE, 1, 1, MINUTE, MINUTE, "kafka", null, false, false);

  private final ConfigurableApplicationContext context = new OnDemandContext();
  private final SpringDriver.Sender seam;
  private final Object sender;

  SpringAdapter(SpringDriver driver, Endpoint endpoint) {
    SocketGuard.allowKafka(endpoint.host(), endpoint.port());
    var launcher =
        new Launcher(driver, KAFKA_SELECTED) {
          @Override
          protected void refresh(ConfigurableApplicationContext prepared) {
            prepared.getEnvironment().getPropertySources().addFirst(producerProperties(endpoint));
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
    seam = driver.kafkaSender;
    sender = context.getBean(seam.type());
  }

  @Override
  public void send(Message message) throws Exception {
    seam.send().run(sender, message);
  }

  @Override
  public void close() {
    context.close();
  }

  private static MapPropertySource producerProperties(Endpoint endpoint) {
    Map<String, Object> values = new HashMap<>();
    endpoint
        .kafkaSettings()
        .forEach(
            (name, value) ->
                values.put("spring.kafka.producer.properties." + name, value.toString()));
    String address = endpoint.host() + ":" + endpoint.port();
    values.put("spring.kafka.bootstrap-servers", address);
    values.put("spring.kafka.producer.bootstrap-servers", address);
    return new MapPropertySource("outbox-conformance-kafka", values);
  }

  /** Makes a bean only when it is asked for, and starts nothing. */
  private static final class OnDemandContext extends AnnotationConfigApplicationContext {
    @Override
    protected void finishBeanFactoryInitialization(ConfigurableListableBeanFactory beans) {
      beans.freezeConfiguration();
    }

    @Override
    protected void finishRefresh() {}
  }
}
