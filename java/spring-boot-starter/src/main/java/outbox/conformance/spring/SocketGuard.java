package outbox.conformance.spring;

import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import outbox.conformance.driver.Database;

/**
 * Lets the application connect only to the suite, to itself and to what the config's {@code reach}
 * lists. Production's profiles name production's servers, in more ways than can be redirected.
 */
public final class SocketGuard {
  /** For {@link SocketHooks}. It takes an address, or the path of a Unix socket. */
  public static final Consumer<Object> CONNECTING = SocketGuard::check;

  /** For {@link SocketHooks}. */
  public static final Consumer<InetSocketAddress> BOUND = SocketGuard::noteOwn;

  private static final int DNS = 53;
  private static final Set<InetSocketAddress> allowed = ConcurrentHashMap.newKeySet();
  private static final Set<Path> allowedFiles = ConcurrentHashMap.newKeySet();
  private static final Set<Integer> ownPorts = ConcurrentHashMap.newKeySet();
  private static final ThreadLocal<Boolean> metSuitesKafka = ThreadLocal.withInitial(() -> false);
  private static volatile int kafkaPort;

  private SocketGuard() {}

  static void install() {
    String suite = System.getenv("OUTBOX_DRIVER_PORT");
    if (suite != null) allow("127.0.0.1:" + suite);
    for (String entry : System.getenv().getOrDefault("OUTBOX_REACH", "").lines().toList()) {
      if (entry.startsWith("/")) allowedFiles.add(Path.of(entry));
      else allow(entry);
    }
    SocketHooks.install();
  }

  static void allow(Database database) {
    String servers = URI.create(database.jdbcUrl().substring("jdbc:".length())).getAuthority();
    for (String server : servers.split(",")) {
      allow(server.matches(".*:\\d+") ? server : server + ":5432");
    }
  }

  static void allowKafka(String host, int port) {
    allow(host + ":" + port);
    kafkaPort = port;
  }

  private static void allow(String address) {
    int colon = address.lastIndexOf(':');
    allowed.add(
        InetSocketAddress.createUnresolved(
            address.substring(0, colon), Integer.parseInt(address.substring(colon + 1))));
  }

  private static void noteOwn(InetSocketAddress address) {
    ownPorts.add(address.getPort());
  }

  private static void check(Object target) {
    if (target instanceof InetSocketAddress address && permits(address)) return;
    if (allowedFiles.contains(target)) return;
    SocketGuard.<RuntimeException>raise(
        new ConnectException(
            "The application may not connect to %s, which is not the suite's. Point it elsewhere with property(...), or list it under reach in the config."
                .formatted(target.toString().replaceFirst("^/(?=[\\d\\[])", ""))));
  }

  private static boolean permits(InetSocketAddress address) {
    if (address.getPort() == DNS) return true;
    if (allowed.stream().anyMatch(each -> names(each, address))) {
      // Each Kafka client has a thread of its own, and learns the other nodes from the first.
      if (address.getPort() == kafkaPort && Thread.currentThread().getName().startsWith("kafka-")) {
        metSuitesKafka.set(true);
      }
      return true;
    }
    return address.getAddress().isLoopbackAddress()
        && (ownPorts.contains(address.getPort()) || metSuitesKafka.get());
  }

  private static boolean names(InetSocketAddress name, InetSocketAddress address) {
    try {
      return name.getPort() == address.getPort()
          && List.of(InetAddress.getAllByName(name.getHostString())).contains(address.getAddress());
    } catch (UnknownHostException unknown) {
      return false;
    }
  }

  /** The JDK's method declares this exception, though a consumer cannot. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> void raise(Exception refusal) throws E {
    throw (E) refusal;
  }
}
