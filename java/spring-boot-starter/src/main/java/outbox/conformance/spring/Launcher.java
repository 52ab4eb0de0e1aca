package outbox.conformance.spring;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.TypeExcludeFilter;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import outbox.conformance.driver.Settings;

/** Launches the application under its own profiles, but away from the servers that they name. */
class Launcher extends SpringApplication {
  private static final String SOURCE = "outbox-conformance";

  /** These would take a migration past the application's pool. */
  static final List<String> MIGRATION_LOGINS =
      List.of(
          "spring.flyway.url",
          "spring.flyway.user",
          "spring.liquibase.url",
          "spring.liquibase.user");

  private final SpringDriver driver;

  Launcher(SpringDriver driver, Settings settings) {
    super(driver.application);
    this.driver = driver;
    setMainApplicationClass(driver.application);
    setRegisterShutdownHook(false);
    addInitializers(
        context -> {
          apply(driver, settings, context.getEnvironment());
          context.getBeanFactory().registerSingleton(SOURCE + "-filter", new TestClasses(driver));
        });
  }

  ConfigurableApplicationContext launch() {
    if (driver.profiles.isEmpty()) return run();
    return run("--spring.profiles.active=" + String.join(",", driver.profiles));
  }

  /** Puts the settings before every other source of properties, in place of earlier settings. */
  static void apply(SpringDriver driver, Settings settings, ConfigurableEnvironment environment) {
    environment.getPropertySources().remove(SOURCE);
    Map<String, Object> values = new HashMap<>();
    var database = settings.database();
    values.put("spring.datasource.url", database.jdbcUrl());
    values.put("spring.datasource.username", database.user());
    values.put("spring.datasource.password", database.password());
    for (String login : MIGRATION_LOGINS) {
      if (!environment.containsProperty(login)) continue;
      String tool = login.substring(0, login.lastIndexOf('.'));
      values.put(tool + ".url", database.jdbcUrl());
      values.put(tool + ".user", database.user());
      values.put(tool + ".password", database.password());
    }
    values.put("spring.kafka.bootstrap-servers", "127.0.0.1:1");
    values.put("spring.kafka.admin.auto-create", false);
    values.put("spring.kafka.listener.auto-startup", false);
    values.put("spring.docker.compose.enabled", false);
    values.put("server.address", "127.0.0.1");
    values.put("server.port", 0);
    values.put("management.server.port", -1);
    driver.properties.forEach((name, value) -> values.put(name, value.apply(settings)));
    environment.getPropertySources().addFirst(new MapPropertySource(SOURCE, values));
  }

  /** Production's own numbers and times, which the checks override. Other values may be secrets. */
  static List<String> hiddenValues(
      SpringDriver driver, Settings settings, ConfigurableApplicationContext context) {
    var sources = new MutablePropertySources(context.getEnvironment().getPropertySources());
    sources.remove(SOURCE);
    sources.remove("configurationProperties");
    var production = new Binder(ConfigurationPropertySources.from(sources));
    List<String> hidden = new ArrayList<>();
    driver.properties.forEach(
        (name, setting) -> {
          Object given = setting.apply(settings);
          if (!(given instanceof Number || given instanceof Duration)) return;
          var key = ConfigurationPropertyName.adapt(name, '.');
          String value = production.bind(key, Bindable.of(String.class)).orElse("");
          boolean lacksUnit = given instanceof Duration && value.matches("\\d+");
          if (value.isEmpty() || value.contains("${")) return;
          hidden.add(name + "=" + value + (lacksUnit ? " (with no unit, Spring reads ms)" : ""));
        });
    return hidden;
  }

  /** Keeps the classes that were compiled beside the glue out of the component scan. */
  private static final class TestClasses extends TypeExcludeFilter {
    private final String folder;

    TestClasses(SpringDriver driver) {
      folder = origin(driver.glue).equals(origin(driver.application)) ? null : origin(driver.glue);
    }

    private static String origin(Class<?> type) {
      return type.getProtectionDomain().getCodeSource().getLocation().toString();
    }

    @Override
    public boolean match(MetadataReader reader, MetadataReaderFactory factory) throws IOException {
      if (folder == null || !reader.getResource().isFile()) return false;
      var root = Path.of(URI.create(folder));
      return reader.getResource().getFile().toPath().startsWith(root);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof TestClasses filter && Objects.equals(folder, filter.folder);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(folder);
    }
  }
}
