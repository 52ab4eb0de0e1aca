package outbox.conformance.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;

/** The database of one check, as JDBC wants it. The password is empty when there is none. */
public record Database(String jdbcUrl, String user, String password) {
  static Database of(String postgresUrl) {
    URI url = URI.create(postgresUrl);
    String authority = url.getRawAuthority() == null ? "" : url.getRawAuthority();
    int at = authority.lastIndexOf('@');
    String[] login = authority.substring(0, Math.max(at, 0)).split(":", 2);
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    return new Database(
        "jdbc:postgresql://" + authority.substring(at + 1) + url.getRawPath() + query,
        login[0].isEmpty() ? System.getProperty("user.name") : decode(login[0]),
        login.length == 2 ? decode(login[1]) : "");
  }

  /** In a URL's login, a plus is a plus. */
  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
