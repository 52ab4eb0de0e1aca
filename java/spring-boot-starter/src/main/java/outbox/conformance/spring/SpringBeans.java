package outbox.conformance.spring;

import jakarta.persistence.EntityManagerFactory;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.cache.CacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** Spring's own singletons, which are slow to make and are kept unless they could hold state. */
record SpringBeans(ConfigurableApplicationContext context, Pools pools) {
  /** How Spring Boot marks the beans that run Flyway, Liquibase and SQL scripts. */
  private static final String MIGRATES =
      "org.springframework.boot.sql.init.dependency.DatabaseInitializerDetector";

  private static final boolean JPA =
      ClassUtils.isPresent("jakarta.persistence.EntityManagerFactory", null);

  private static final String HANDS_OUT_RANGES =
      """
      SELECT sequencename FROM pg_sequences WHERE increment_by > 1
      UNION ALL SELECT table_name FROM information_schema.columns WHERE column_name = 'next_val'\
      """;

  /** Why these beans cannot serve another database. */
  Optional<String> obstacle() throws SQLException {
    for (String name : context.getBeanNamesForType(DataSource.class)) {
      if (!pools.holds(name)) return Optional.of("the bean " + name + " is not a Hikari pool");
    }
    for (String login : Launcher.MIGRATION_LOGINS) {
      if (context.getEnvironment().containsProperty(login)) return Optional.of(login + " is set");
    }
    if (context.getBeanNamesForType(CacheManager.class).length > 0) {
      return Optional.of("there is a CacheManager");
    }
    for (var factory : entityManagerFactories()) {
      var properties = factory.getProperties();
      for (String action :
          List.of(
              "hibernate.hbm2ddl.auto", "jakarta.persistence.schema-generation.database.action")) {
        if (!String.valueOf(properties.get(action)).matches("null|none|validate")) {
          return Optional.of("JPA makes the schema");
        }
      }
    }
    return entityManagerFactories().isEmpty() ? Optional.empty() : cachedIds();
  }

  /** Does for a new database what booting did for the first. */
  void migrate() throws Exception {
    var beans = context.getBeanFactory();
    for (String name : beans.getSingletonNames()) {
      if (beans.containsBeanDefinition(name)
          && beans.getBeanDefinition(name).hasAttribute(MIGRATES)
          && beans.getBean(name) instanceof InitializingBean migration) {
        migration.afterPropertiesSet();
      }
    }
    for (var factory : entityManagerFactories()) factory.getCache().evictAll();
  }

  private Optional<String> cachedIds() throws SQLException {
    for (DataSource source : context.getBeansOfType(DataSource.class).values()) {
      try (var connection = source.getConnection();
          var statement = connection.createStatement();
          var rows = statement.executeQuery(HANDS_OUT_RANGES)) {
        if (rows.next()) return Optional.of("JPA may hold ids from " + rows.getString(1));
      }
    }
    return Optional.empty();
  }

  private Collection<EntityManagerFactory> entityManagerFactories() {
    return JPA ? context.getBeansOfType(EntityManagerFactory.class).values() : List.of();
  }
}
