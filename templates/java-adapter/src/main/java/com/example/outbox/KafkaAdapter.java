package com.example.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * A sample Kafka adapter. Point `start`, `send` and `close` at the sender that your service uses.
 */
public final class KafkaAdapter {
  private static final ObjectMapper JSON = new ObjectMapper();

  private volatile KafkaProducer<byte[], byte[]> producer;

  private Object start(JsonNode params) {
    int timeout = params.get("timeoutMs").asInt();
    Map<String, Object> settings = new HashMap<>();
    settings.put(
        "bootstrap.servers", params.get("host").asText() + ":" + params.get("port").asInt());
    settings.put("acks", "all");
    settings.put("request.timeout.ms", timeout);
    settings.put("max.block.ms", 3 * timeout);
    settings.put("delivery.timeout.ms", 3 * timeout);
    if (params.hasNonNull("credentials")) {
      JsonNode login = params.get("credentials");
      settings.put("security.protocol", "SASL_PLAINTEXT");
      settings.put("sasl.mechanism", "PLAIN");
      settings.put(
          "sasl.jaas.config",
          "org.apache.kafka.common.security.plain.PlainLoginModule required username=%s password=%s;"
              .formatted(login.get("username"), login.get("password")));
    }
    producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    return Map.of("brokerId", "kafka");
  }

  /** Returns only once the broker has acknowledged the message. */
  private void send(JsonNode params) throws Exception {
    var record =
        new ProducerRecord<>(
            params.get("topic").asText(),
            params.path("key").binaryValue(),
            params.get("value").binaryValue());
    for (var header : params.get("headers").properties()) {
      record.headers().add(header.getKey(), header.getValue().asText().getBytes(UTF_8));
    }
    producer.send(record).get();
  }

  private void close() {
    if (producer != null) producer.close(Duration.ofSeconds(1));
  }

  // The rest is the protocol: JSON-RPC 2.0, one message a line, with several sends open at once.

  public static void main(String[] args) throws IOException {
    var adapter = new KafkaAdapter();
    var threads = Executors.newCachedThreadPool();
    try (var socket =
        new Socket("127.0.0.1", Integer.parseInt(System.getenv("OUTBOX_DRIVER_PORT")))) {
      socket.setTcpNoDelay(true);
      var input = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      var output = new PrintStream(socket.getOutputStream(), true, UTF_8);
      for (String line; (line = input.readLine()) != null; ) {
        JsonNode request = JSON.readTree(line);
        threads.execute(() -> output.print(adapter.answer(request) + "\n"));
      }
    } finally {
      // No System.exit: a thread that the client leaves running keeps the process alive, and the
      // suite sees it.
      threads.shutdownNow();
    }
  }

  private JsonNode answer(JsonNode request) {
    var reply = JSON.createObjectNode().put("jsonrpc", "2.0").putPOJO("id", request.get("id"));
    try {
      Object result = Map.of();
      switch (request.get("method").asText()) {
        case "hello" -> {}
        case "start" -> result = start(request.get("params"));
        case "send" -> send(request.get("params"));
        case "close" -> close();
        default -> throw new UnsupportedOperationException(request.get("method").asText());
      }
      return reply.putPOJO("result", result);
    } catch (Exception failure) {
      return reply.putPOJO("error", Map.of("code", -32000, "message", failure.toString()));
    }
  }
}
