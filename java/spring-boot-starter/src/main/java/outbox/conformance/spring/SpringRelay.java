package outbox.conformance.spring;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.ThrowingConsumer;
import outbox.conformance.driver.Event;
import outbox.conformance.driver.Relay;
import outbox.conformance.driver.Settings;
import outbox.conformance.driver.Suite;

/** One booted context. A stop destroys the application's beans and pools, and may keep Spring's. */
final class SpringRelay implements Relay {
  private final SpringDriver driver;
  private final Replacements replacements;
  private final Pools pools;
  private final ConfigurableApplicationContext context;
  private final OwnBeans own;
  private final SpringBeans spring;
  private final List<EntryPoint> entryPoints;
  private final List<EntryPoint> cleanUps = new ArrayList<>();
  private final List<String> unexercised = new ArrayList<>();
  private final Optional<String> obstacle;

  SpringRelay(SpringDriver driver, Settings settings, Suite suite) throws Exception {
    this.driver = driver;
    replacements = new Replacements(driver, settings, suite);
    pools = new Pools(settings.database());
    var launcher = new Launcher(driver, settings);
    launcher.addInitializers(
        replacements::install, booting -> booting.getBeanFactory().addBeanPostProcessor(pools));
    try {
      context = launcher.launch();
    } catch (RuntimeException failure) {
      pools.close();
      throw failure;
    }
    try {
      own = new OwnBeans((DefaultListableBeanFactory) context.getBeanFactory());
      spring = new SpringBeans(context, pools);
      for (var job : driver.cleanUps) cleanUps.addAll(EntryPoint.find(context, own, job));
      entryPoints = EntryPoint.candidates(driver, context, own);
      entryPoints.removeAll(cleanUps);
      checkFit(settings);
      noteUnexercised();
      obstacle = findObstacle(settings);
    } catch (Exception failure) {
      close();
      throw failure;
    }
  }

  boolean canResume() {
    return obstacle.isEmpty();
  }

  void resume(Settings settings) throws Exception {
    try {
      replacements.settings = settings;
      Launcher.apply(driver, settings, context.getEnvironment());
      pools.open(settings.database());
      spring.migrate();
      own.create();
    } catch (Exception failure) {
      close();
      throw failure;
    }
  }

  @Override
  public void stop() {
    if (!canResume()) close();
    else {
      own.destroy();
      pools.close();
    }
  }

  @Override
  public void append(List<Event> events, Runnable beforeCommit) {
    ThrowingConsumer<Event> append = event -> driver.append.run(context, event);
    new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
        .executeWithoutResult(
            transaction -> {
              events.forEach(append);
              // JPA would hold the inserts back, and the open transaction would have written
              // nothing.
              transaction.flush();
              beforeCommit.run();
            });
  }

  @Override
  public List<Outcome> runOnce() {
    cleanUps.forEach(job -> job.run(context));
    entryPoints.forEach(entry -> entry.run(context));
    return null;
  }

  @Override
  public void publishFailOpen(String correlationId, String payload) throws Exception {
    driver.failOpen.run(context, correlationId, payload);
  }

  @Override
  public void flushLogs() {
    driver.flushLogs.run();
  }

  @Override
  public Map<String, String> details() {
    String[] profiles = context.getEnvironment().getActiveProfiles();
    Map<String, String> details = new LinkedHashMap<>();
    details.put("framework", "Spring Boot " + SpringBootVersion.getVersion());
    details.put("profiles", profiles.length == 0 ? "default" : String.join(", ", profiles));
    entryPoints.forEach(entry -> details.put("entryPoint", entry.toString()));
    details.put(
        "context",
        obstacle
            .map(reason -> "booted for each start, because " + reason)
            .orElse("kept, with new application beans and pools for each start"));
    if (!unexercised.isEmpty()) details.put("unexercised", String.join("; ", unexercised));
    return details;
  }

  private void noteUnexercised() {
    replacements.replacedBrokers.forEach(name -> unexercised.add("the broker bean " + name));
    for (EntryPoint job : EntryPoint.find(context, own, EntryPoint.SCHEDULED)) {
      if (entryPoints.contains(job) || cleanUps.contains(job)) continue;
      unexercised.add("the job " + job + " (name it with cleanUp if it touches the outbox)");
    }
    unexercised.addAll(Launcher.hiddenValues(driver, replacements.settings, context));
  }

  private void checkFit(Settings settings) {
    // With messaging off there may be no scheduled bean. A pass then does nothing, as in
    // production.
    if (settings.selectedBroker().isBlank() && entryPoints.isEmpty()) return;
    if (entryPoints.size() != 1) {
      throw new IllegalStateException(
          "One method must run a pass, and these were found: %s. Mark it @Scheduled, or name it with entryPoint(...)."
              .formatted(entryPoints));
    }
    if (cleanUps.size() < driver.cleanUps.size()) {
      throw new IllegalStateException(
          "cleanUp(...) must name a bean's method with no parameters. Found only: " + cleanUps);
    }
    if (entryPoints.get(0).isAsync(context)) {
      throw new IllegalStateException(
          "%s is @Async, so passes overlap and nobody can tell when one has ended. Remove @Async."
              .formatted(entryPoints.get(0)));
    }
    if (!driver.realClock && context.getBeanNamesForType(InstantSource.class).length == 0) {
      throw new IllegalStateException(
          "There is no Clock bean to replace. Give the relay one, or call realClock().");
    }
    if (driver.reporter != null && context.getBeanNamesForType(driver.reporter).length == 0) {
      throw new IllegalStateException("No bean is a " + driver.reporter.getName() + ".");
    }
  }

  private Optional<String> findObstacle(Settings settings) throws Exception {
    if (!driver.keepsContexts) return Optional.of("the glue asks for that");
    if (settings.scheduler()) return Optional.of("the scheduler is on");
    return own.obstacle().isPresent() ? own.obstacle() : spring.obstacle();
  }

  private void close() {
    context.close();
    pools.close();
  }
}
