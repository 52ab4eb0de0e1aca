package outbox.conformance.spring;

import com.zaxxer.hikari.HikariDataSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.HotSwappableTargetSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ClassUtils;
import outbox.conformance.driver.Database;

/** Puts a new pool, with the application's settings, behind each Hikari bean for each database. */
final class Pools implements BeanPostProcessor {
  private static final boolean HIKARI =
      ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", null);

  private final Map<String, HotSwappableTargetSource> pools = new HashMap<>();
  private Database database;

  Pools(Database database) {
    this.database = database;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!HIKARI || !(bean instanceof HikariDataSource configured)) return bean;
    var pool = new HotSwappableTargetSource(copy(configured));
    configured.close();
    pools.put(name, pool);
    var proxy = new ProxyFactory();
    proxy.setTargetSource(pool);
    proxy.setProxyTargetClass(true);
    return proxy.getProxy();
  }

  boolean holds(String beanName) {
    return pools.containsKey(beanName);
  }

  void open(Database next) {
    database = next;
    for (var pool : pools.values()) pool.swap(copy((HikariDataSource) pool.getTarget()));
  }

  void close() {
    for (var pool : pools.values()) ((HikariDataSource) pool.getTarget()).close();
  }

  private Object copy(HikariDataSource original) {
    var copy = new HikariDataSource();
    original.copyStateTo(copy);
    // Each of these would win over the URL and login below.
    copy.setDataSource(null);
    copy.setDataSourceClassName(null);
    copy.setDataSourceJNDI(null);
    copy.getDataSourceProperties().keySet().removeAll(List.of("user", "password"));
    copy.setJdbcUrl(database.jdbcUrl());
    copy.setUsername(database.user());
    copy.setPassword(database.password());
    // Several full pools would use up the server's connections.
    copy.setMinimumIdle(1);
    return copy;
  }
}
