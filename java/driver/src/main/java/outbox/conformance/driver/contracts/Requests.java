package outbox.conformance.driver.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;

/** The suite's JSON as the values that the glue takes. */
final class Requests {
  private static final String NOTE_SCHEMA =
      """
      {"$schema":"https://json-schema.org/draft/2020-12/schema","$id":"urn:conformance:note:1",\
      "type":"object","properties":{"value":{}},"additionalProperties":false}\
      """;

  private Requests() {}

  static byte[] bytes(JsonObject json, String name) {
    return Base64.getDecoder().decode(json.getString(name));
  }

  static <T> List<T> each(JsonObject json, String name, Function<JsonObject, T> read) {
    return json.getArray(name).stream().map(JsonObject.class::cast).map(read).toList();
  }

  static ContractsCalls.SchemaBytes schema(JsonObject json) {
    return new ContractsCalls.SchemaBytes(bytes(json, "bytes"), json.getString("sha256"));
  }

  static ContractsCalls.Offer offer(JsonObject json, PayloadRecords records) {
    return new ContractsCalls.Offer(
        json.getString("id"),
        json.getInt("version"),
        json.getString("destination"),
        records.type(json.getString("type")),
        texts(json, "fieldOrder"),
        schema(json.getObject("schema")));
  }

  static EncoderCalls.Metadata metadata(JsonObject json) {
    return new EncoderCalls.Metadata(
        UUID.fromString(json.getString("eventId")),
        Instant.parse(json.getString("occurredAt")),
        json.getString("tenant"),
        json.getString("aggregateType"),
        json.getString("aggregateId"),
        json.getString("correlationId"));
  }

  static CatalogCalls.Deployment deployment(JsonObject json, PayloadRecords records) {
    JsonObject card = json.getObject("card");
    return new CatalogCalls.Deployment(
        json.getString("state").equals("ACTIVE"),
        each(json, "contracts", one -> offer(one, records)),
        each(json, "bindings", Requests::route),
        card == null
            ? null
            : new CatalogCalls.CardState(
                card.getString("id"), card.getString("role"), card.getString("readiness")));
  }

  /** For the one request that brings no deployment. */
  static CatalogCalls.Deployment soundDeployment(PayloadRecords records)
      throws NoSuchAlgorithmException {
    byte[] bytes = NOTE_SCHEMA.getBytes(UTF_8);
    String sha256 = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    var note =
        new ContractsCalls.Offer(
            "shop.note",
            1,
            "notes",
            records.type("Note"),
            List.of("value"),
            new ContractsCalls.SchemaBytes(bytes, sha256));
    var route = new CatalogCalls.Route("notes", "shop.notes", List.of("127.0.0.1:9"), null);
    return new CatalogCalls.Deployment(true, List.of(note), List.of(route), null);
  }

  static <E extends Enum<E>> E constant(Class<E> type, String name) {
    return name == null ? null : Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
  }

  private static CatalogCalls.Route route(JsonObject json) {
    return new CatalogCalls.Route(
        json.getString("destination"),
        json.getString("topic"),
        texts(json, "bootstrapServers"),
        constant(CatalogCalls.Guarantee.class, json.getString("relax")));
  }

  private static List<String> texts(JsonObject json, String name) {
    return json.getArray(name).stream().map(String.class::cast).toList();
  }
}
