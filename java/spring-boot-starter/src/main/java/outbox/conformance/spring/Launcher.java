package outbox.conformance.spring;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.TypeExcludeFilter;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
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
