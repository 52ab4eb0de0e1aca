package outbox.conformance.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** JSON-RPC 2.0 with the suite, one message a line. */
final class Channel {
  interface Handler {
    Map<String, ?> handle(String method, JsonObject params) throws Throwable;
  }

  private final Socket socket;
  private final Map<Long, CompletableFuture<JsonObject>> openCalls = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();

  Channel() throws IOException {
    String port = System.getenv("OUTBOX_DRIVER_PORT");
    if (port == null) {
      throw new IllegalStateException(
          "OUTBOX_DRIVER_PORT is not set. The suite starts a driver: name this one in the config.");
    }
    socket = new Socket("127.0.0.1", Integer.parseInt(port));
    socket.setTcpNoDelay(true);
  }

  /** Answers on one thread, and ends the process when the suite has gone. */
  void serveInTurn(Handler handler) throws IOException {
    serve(handler, Executors.newSingleThreadExecutor());
    System.exit(0);
  }

  /** Returns when the suite has gone. */
  void serve(Handler handler, ExecutorService threads) throws IOException {
    try (var input = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))) {
      for (String line; (line = input.readLine()) != null; ) {
        JsonObject message = JsonParser.object().from(line);
        if (message.has("method")) threads.execute(() -> answer(message, handler));
        else openCalls.remove(message.getLong("id")).complete(message);
      }
    } catch (JsonParserException notJson) {
      throw new IOException(notJson);
    } finally {
      threads.shutdownNow();
    }
  }

  /** Blocks until the suite answers. Any thread may call, and several at once. */
  void call(String method, Map<String, ?> params) {
    long id = lastId.incrementAndGet();
    var answer = new CompletableFuture<JsonObject>();
    openCalls.put(id, answer);
    write(Map.of("jsonrpc", "2.0", "id", id, "method", method, "params", params));
    JsonObject error = answer.join().getObject("error");
    if (error != null) throw new RuntimeException(error.getString("message"));
  }

  private void answer(JsonObject request, Handler handler) {
    Object id = request.get("id");
    try {
      JsonObject params = request.getObject("params", new JsonObject());
      var result = handler.handle(request.getString("method"), params);
      write(Map.of("jsonrpc", "2.0", "id", id, "result", result));
    } catch (Throwable failure) {
      var error =
          Map.of(
              "code", -32000,
              "message", Failures.summary(failure),
              "data", Failures.stackTrace(failure));
      write(Map.of("jsonrpc", "2.0", "id", id, "error", error));
    }
  }

  private synchronized void write(Map<String, ?> message) {
    try {
      socket.getOutputStream().write((JsonWriter.string(message) + "\n").getBytes(UTF_8));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
