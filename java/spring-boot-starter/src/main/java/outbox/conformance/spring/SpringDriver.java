package outbox.conformance.spring;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.springframework.context.ApplicationContext;
import outbox.conformance.driver.AdapterDriver;
import outbox.conformance.driver.ContractsDriver;
import outbox.conformance.driver.Event;
import outbox.conformance.driver.Message;
import outbox.conformance.driver.RelayDriver;
import outbox.conformance.driver.Settings;
import outbox.conformance.driver.Suite;
import outbox.conformance.driver.contracts.ContractsCalls;

/** Describes a Spring Boot application to the suite, and serves as the driver of each subject. */
public final class SpringDriver {
  /** Something to do with one of your beans. */
  public interface Call<B, A> {
    void run(B bean, A argument) throws Exception;
  }

  public interface Publish<B> {
    void run(B publisher, String correlationId, String payload) throws Exception;
  }

  record Broker(Class<?> type, BiFunction<String, Suite, ?> create) {}

  record Sender(Class<?> type, Call<Object, Message> send) {}

  final Class<?> application;
  final Class<?> glue;
  final Map<String, Function<Settings, ?>> properties = new LinkedHashMap<>();
  List<String> profiles = List.of();
  Broker broker;
  Sender kafkaSender;
  Class<?> reporter;
  Call<ApplicationContext, Event> append;
  Publish<ApplicationContext> failOpen;
  BiPredicate<Class<?>, Method> entry;
  final List<BiPredicate<Class<?>, Method>> cleanUps = new ArrayList<>();
  Runnable flushLogs = () -> {};
  boolean realClock;
  boolean keepsContexts = true;
  private String rowsQuery;
  private Class<? extends ContractsCalls> contracts;

  private SpringDriver(Class<?> application, Class<?> glue) {
    this.application = application;
    this.glue = glue;
  }

  /** The class with {@code @SpringBootApplication}. */
  public static SpringDriver of(Class<?> application) {
    var stack = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    return new SpringDriver(application, stack.getCallerClass());
  }

  /** The profiles that production runs under. */
  public SpringDriver profiles(String... names) {
    profiles = List.of(names);
    return this;
  }

  /** SQL that selects event_id, status, attempt_count and next_attempt_at. */
  public SpringDriver rows(String query) {
    rowsQuery = query;
    return this;
  }

  /** Sets one of your properties from the settings of each check. */
  public SpringDriver property(String name, Function<Settings, ?> value) {
    properties.put(name, value);
    return this;
  }

  /** Sets batch-size, max-attempts, in-flight-timeout and retry-delay under this prefix. */
  public SpringDriver properties(String prefix) {
    return property(prefix + ".batch-size", Settings::batchSize)
        .property(prefix + ".max-attempts", Settings::maxAttempts)
        .property(prefix + ".in-flight-timeout", Settings::inFlightTimeout)
        .property(prefix + ".retry-delay", Settings::retryDelay);
  }

  /** For a port of {@code void send(String topic, String key, String value)} and an id. */
  public <B> SpringDriver broker(Class<B> port) {
    return broker(port, BrokerProxy.of(port));
  }

  /** Replaces the beans of this type by one that has the given id and calls the suite. */
  public <B> SpringDriver broker(Class<B> type, BiFunction<String, Suite, ? extends B> create) {
    broker = new Broker(type, create);
    return this;
  }

  /** The report port. Its beans are replaced only in the checks that look at reports. */
  public SpringDriver reporter(Class<?> port) {
    if (!port.isInterface()) throw new IllegalArgumentException(port + " is not an interface.");
    reporter = port;
    return this;
  }

  /** Your append path. It is called inside a transaction of your transaction manager. */
  public <B> SpringDriver append(Class<B> type, Call<B, Event> call) {
    append = (context, event) -> call.run(context.getBean(type), event);
    return this;
  }

  /** The general publisher. */
  public <B> SpringDriver failOpen(Class<B> type, Publish<B> call) {
    failOpen = (context, id, payload) -> call.run(context.getBean(type), id, payload);
    return this;
  }

  /** The bean that sends to Kafka, for the adapter's certificate. */
  public <B> SpringDriver kafkaSender(Class<B> type, Call<B, Message> call) {
    kafkaSender = new Sender(type, (bean, message) -> call.run(type.cast(bean), message));
    return this;
  }

  /**
   * The glue to your wire contracts. Its constructor is given the beans that it names, such as your
   * catalog's compiler and your encoder, as production's profiles make them. No other bean is made.
   */
  public SpringDriver contracts(Class<? extends ContractsCalls> calls) {
    contracts = calls;
    return this;
  }

  /** The method that runs a pass, unless it is the only {@code @Scheduled} one. */
  public SpringDriver entryPoint(Class<?> type, String method) {
    entry = EntryPoint.named(type, method);
    return this;
  }

  /** A job that deletes or moves the outbox's rows. It runs ahead of every pass. */
  public SpringDriver cleanUp(Class<?> type, String method) {
    cleanUps.add(EntryPoint.named(type, method));
    return this;
  }

  /** For a relay that does not take its time from a {@code Clock} bean. */
  public SpringDriver realClock() {
    realClock = true;
    return this;
  }

  /** Drains an asynchronous log appender. */
  public SpringDriver flushLogs(Runnable drain) {
    flushLogs = drain;
    return this;
  }

  /** Boots the whole application for every start, which is several times slower. */
  public SpringDriver newContextEachStart() {
    keepsContexts = false;
    return this;
  }

  /** Serves what the one argument names: {@code relay}, {@code adapter} or {@code contracts}. */
  public void serve(String... args) throws IOException {
    SocketGuard.install();
    switch (String.join(" ", args)) {
      case "relay" -> serveRelay();
      case "adapter" -> {
        require(kafkaSender, "kafkaSender");
        AdapterDriver.serve("kafka", endpoint -> new SpringAdapter(this, endpoint));
      }
      case "contracts" -> {
        require(contracts, "contracts");
        ContractsDriver.serve(
            () -> OnDemandContext.of(this, Map.of()).getBeanFactory().createBean(contracts));
      }
      default ->
          throw new IllegalArgumentException(
              "End the config's command with relay, adapter or contracts.");
    }
  }

  private void serveRelay() throws IOException {
    require(rowsQuery, "rows");
    require(broker, "broker");
    require(append, "append");
    var driver = new RelayDriver(application.getName(), rowsQuery);
    driver.capabilities("failure-log", "wiring", "scheduler");
    if (reporter != null) driver.capabilities("reports");
    if (failOpen != null) driver.capabilities("fail-open");
    if (realClock) driver.realClock();
    driver.serve(new Contexts(this));
  }

  private static void require(Object part, String method) {
    if (part == null) throw new IllegalStateException("Call " + method + "(...) before serve.");
  }
}
