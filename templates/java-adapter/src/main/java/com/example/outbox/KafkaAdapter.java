package com.example.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import outbox.conformance.driver.Adapter;
import outbox.conformance.driver.AdapterDriver;
import outbox.conformance.driver.Endpoint;
import outbox.conformance.driver.Message;

/** A sample Kafka adapter. Point it at the sender that your service uses. */
public final class KafkaAdapter implements Adapter {
  private final KafkaProducer<byte[], byte[]> producer;

  public static void main(String[] args) throws IOException {
    AdapterDriver.serve("kafka", KafkaAdapter::new);
  }

  private KafkaAdapter(Endpoint endpoint) {
    var settings = endpoint.kafkaSettings();
    settings.put("acks", "all");
    producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Returns only once the broker has acknowledged the message. */
  @Override
  public void send(Message message) throws Exception {
    var record = new ProducerRecord<>(message.topic(), message.key(), message.value());
    message.headers().forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
    producer.send(record).get();
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(1));
  }
}
