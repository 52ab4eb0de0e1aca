package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import java.util.List;

/** Where a logical destination leads. Only the descriptor makes one. */
public final class Binding {
  public record Settings(
      String destination,
      String topic,
      List<String> servers,
      String ordering,
      String schema,
      String security) {}

  private static final List<String> STRICT =
      List.of("per-aggregate", "enforced", "authenticated-tls");

  private final Settings settings;

  Binding(Settings settings) {
    var guarantees = List.of(settings.ordering(), settings.schema(), settings.security());
    require(guarantees.equals(STRICT), "a binding relaxes a guarantee");
    this.settings = settings;
  }

  public String topic() {
    return settings.topic();
  }

  void addTo(Digest digest) {
    digest.text(settings.destination()).text(settings.topic());
    digest.texts(settings.servers().stream().sorted().toList());
    STRICT.forEach(digest::text);
  }
}
