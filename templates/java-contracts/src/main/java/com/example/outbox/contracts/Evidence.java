package com.example.outbox.contracts;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Says which parts of a build passed, and which claims are still not proven. */
public final class Evidence {
  public static final String SCHEMA_ID = "urn:example:evidence:1";
  public static final Map<String, String> CLAIM_OF_PART =
      Map.of(
          "contracts-suite",
          "contract-properties",
          "pathological-patterns",
          "regex-engine-timeout");

  private static final List<String> NEVER_PROVEN = List.of("consumer-compatibility-full-suite");
  private static final String SCHEMA =
      """
      {"$schema": "%s", "$id": "%s", "type": "object",
       "required": ["parts", "unsupportedClaims"], "additionalProperties": false,
       "properties": {
         "parts": {"type": "object", "additionalProperties": {"type": "boolean"}},
         "unsupportedClaims": {"type": "array", "items": {"type": "string"}}}}
      """
          .formatted(MetaSchemas.DIALECT, SCHEMA_ID);

  private Evidence() {}

  public static SchemaSource schema() {
    byte[] bytes = Utf8.encode(SCHEMA);
    return new SchemaSource(bytes, Digest.of(bytes));
  }

  public static List<String> unsupportedClaims(Map<String, Boolean> parts) {
    Set<String> claims = new TreeSet<>(NEVER_PROVEN);
    CLAIM_OF_PART.forEach(
        (part, claim) -> {
          if (!parts.getOrDefault(part, false)) claims.add(claim);
        });
    return List.copyOf(claims);
  }

  public static byte[] combine(Map<String, Boolean> parts) {
    var manifest = JsonNodeFactory.instance.objectNode();
    new TreeMap<>(parts).forEach(manifest.putObject("parts")::put);
    unsupportedClaims(parts).forEach(manifest.putArray("unsupportedClaims")::add);
    return Utf8.encode(manifest.toString());
  }

  public static void check(byte[] manifest) {
    new ClosedRegistry(List.of(schema())).validate(SCHEMA_ID, manifest, JsonLimits.DEFAULT);
  }
}
