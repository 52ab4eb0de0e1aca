package com.example.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A sample consumer with an inbox. Put your own handler in its place. */
public final class ShippingConsumer {
  private static volatile boolean stopping;
  private static Connection database;

  private ShippingConsumer() {}

  /** Arguments are further settings, as in {@code group.protocol=consumer}. */
  public static void main(String[] arguments) throws InterruptedException {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", System.getenv("OUTBOX_KAFKA_BROKERS"));
    settings.put("group.id", System.getenv("OUTBOX_GROUP"));
    settings.put("auto.offset.reset", "earliest");
    for (String argument : arguments) {
      String[] setting = argument.split("=", 2);
      settings.put(setting[0], setting[1]);
    }
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    // Auto-commit covers what the last poll returned, and is safe only because all of that is
    // applied before the next poll or the close.
    KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(settings, bytes, bytes);
    Thread polling = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(polling)));
    consumer.subscribe(List.of(System.getenv("OUTBOX_TOPIC")));
    while (!stopping) {
      for (ConsumerRecord<byte[], byte[]> message : consumer.poll(Duration.ofMillis(200))) {
        while (!handle(message)) {
          Thread.sleep(500);
        }
      }
    }
    consumer.close();
  }

  private static void stop(Thread polling) {
    stopping = true;
    try {
      polling.join(10_000);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Tells whether the message is done with. */
  private static boolean handle(ConsumerRecord<byte[], byte[]> message) {
    try {
      if (database == null) {
        database = DriverManager.getConnection(jdbcUrl(), env("USER"), env("PASSWORD"));
        database.setAutoCommit(false);
      }
      Header header = message.headers().lastHeader("event_id");
      if (header == null || header.value() == null || message.key() == null) {
        write(
            "INSERT INTO unreadable_message VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            message.topic(),
            message.partition(),
            message.offset(),
            message.value());
      } else {
        String eventId = new String(header.value(), UTF_8);
        if (write("INSERT INTO handled_event VALUES (?) ON CONFLICT DO NOTHING", eventId) == 1) {
          String orderId = new String(message.key(), UTF_8);
          write("INSERT INTO shipment (event_id, order_id) VALUES (?, ?)", eventId, orderId);
        }
      }
      database.commit();
      return true;
    } catch (SQLException failure) {
      System.err.println(failure.getMessage());
      disconnect();
      return false;
    }
  }

  private static int write(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = database.prepareStatement(sql)) {
      for (int index = 0; index < values.length; index++) {
        statement.setObject(index + 1, values[index]);
      }
      return statement.executeUpdate();
    }
  }

  /** Closing the connection rolls back, even where a rollback would fail. */
  private static void disconnect() {
    try (Connection closing = database) {
      database = null;
    } catch (SQLException failure) {
      System.err.println(failure.getMessage());
    }
  }

  private static String jdbcUrl() {
    return "jdbc:postgresql://" + env("HOST") + ":" + env("PORT") + "/" + env("NAME");
  }

  private static String env(String name) {
    return System.getenv("OUTBOX_DATABASE_" + name);
  }
}
