package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Set;

/** What keeps a set of schemas closed. It holds everywhere in a document, used or not. */
record SchemaRules(Map<String, JsonNode> documents) {
  private static final Set<String> BANNED =
      Set.of("$anchor", "$dynamicRef", "$dynamicAnchor", "$recursiveRef", "$recursiveAnchor");

  void check(JsonNode document) {
    require(document.path("$id").asText().startsWith("urn:"), "a schema's $id is not a URN");
    walk(document, document);
  }

  private void walk(JsonNode node, JsonNode document) {
    require(node == document || !node.has("$id"), "a schema has a nested $id");
    for (String keyword : BANNED) require(!node.has(keyword), "a schema has " + keyword);
    String dialect = node.path("$schema").asText(MetaSchemas.DIALECT);
    require(dialect.equals(MetaSchemas.DIALECT), "a schema is not of Draft 2020-12");
    if (node.has("$ref")) resolve(node.get("$ref").asText(), document);
    for (JsonNode child : node) walk(child, document);
  }

  private void resolve(String reference, JsonNode document) {
    String[] parts = reference.split("#", 2);
    JsonNode target = parts[0].isEmpty() ? document : documents.get(parts[0]);
    require(target != null, "a $ref names no supplied schema");
    String pointer = parts.length > 1 ? parts[1] : "";
    require(pointer.isEmpty() || pointer.startsWith("/"), "a $ref is no JSON Pointer");
    require(!target.at(pointer).isMissingNode(), "a $ref points at nothing");
  }
}
