package outbox.conformance.driver.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;

/** A class loader in which the JSON Schema of one {@code $id} has one more keyword. */
final class AlteredResource extends ClassLoader {
  private final String id;
  private boolean wasRead;

  private AlteredResource(String id, ClassLoader parent) {
    super(parent);
    this.id = id;
  }

  static <T> T during(String id, Callable<T> work) throws Exception {
    Thread thread = Thread.currentThread();
    var loader = new AlteredResource(id, thread.getContextClassLoader());
    thread.setContextClassLoader(loader);
    try {
      T result = work.call();
      if (loader.wasRead) return result;
    } finally {
      thread.setContextClassLoader(loader.getParent());
    }
    throw new AssertionError(
        "Start-up did not read %s through the context class loader. Compare it with its pin at each start-up, or override loadWithAltered."
            .formatted(id));
  }

  @Override
  public InputStream getResourceAsStream(String name) {
    try (InputStream original = getParent().getResourceAsStream(name)) {
      if (original == null) return null;
      byte[] bytes = original.readAllBytes();
      String text = new String(bytes, UTF_8);
      if (text.replaceAll("\\s", "").contains("\"$id\":\"" + id + "\"")) {
        wasRead = true;
        bytes = text.replaceFirst("\\{", "{\"maxProperties\":1000,").getBytes(UTF_8);
      }
      return new ByteArrayInputStream(bytes);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
