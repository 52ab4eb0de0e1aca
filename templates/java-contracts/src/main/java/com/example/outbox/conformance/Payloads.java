package com.example.outbox.conformance;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import outbox.conformance.driver.contracts.Reads;

/**
 * The suite's payload types. Keep their names and fields, and add what your own payloads need, such
 * as an interface or annotations. A note may be a nullable String. Do not copy the lists.
 */
public final class Payloads {
  private Payloads() {}

  public enum Channel {
    WEB,
    STORE
  }

  public record Line(String sku, int count) {}

  public record Order(
      String reference,
      long quantity,
      BigDecimal amount,
      double ratio,
      boolean express,
      Channel channel,
      Optional<String> note,
      List<String> tags,
      List<Line> lines) {
    @Override
    public String reference() {
      return Reads.watch(reference);
    }
  }

  /** Is in no catalog. */
  public record LookAlike(
      String reference,
      long quantity,
      BigDecimal amount,
      double ratio,
      boolean express,
      Channel channel,
      Optional<String> note,
      List<String> tags,
      List<Line> lines) {}

  /** Asks your JSON library to write something else. */
  public record SelfWriting(
      String reference,
      long quantity,
      BigDecimal amount,
      double ratio,
      boolean express,
      Channel channel,
      Optional<String> note,
      List<String> tags,
      List<Line> lines) {
    @JsonValue
    public Map<String, String> json() {
      return Map.of("reference", "custom");
    }
  }

  public record Note(String value) {}

  public record MapNote(Map<String, String> value) {}

  /** Holds a tree of your JSON library. */
  public record RawNote(JsonNode value) {}

  public record AnyNote(Object value) {}
}
