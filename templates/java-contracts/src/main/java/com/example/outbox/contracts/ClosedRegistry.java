package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.regex.RegularExpression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Validates bytes against the schemas that it was given. It fetches nothing. */
public final class ClosedRegistry {
  private static final ObjectMapper EXACT =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private static final SchemaRegistryConfig CONFIG =
      SchemaRegistryConfig.builder()
          .formatAssertionsEnabled(true)
          .regularExpressionFactory(ClosedRegistry::linear)
          .build();

  private final Map<String, Schema> schemas = new HashMap<>();

  public ClosedRegistry(List<SchemaSource> sources) {
    Map<String, JsonNode> documents = new HashMap<>();
    Map<String, String> texts = new HashMap<>();
    for (SchemaSource source : sources) {
      JsonNode document = source.verified();
      String id = document.path("$id").asText();
      require(documents.put(id, document) == null, "two schemas have one $id");
      texts.put(id, document.toString());
    }
    var validator =
        SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12,
            builder ->
                builder
                    .schemaRegistryConfig(CONFIG)
                    .schemas(texts)
                    .nodeReader(reader -> reader.jsonMapper(EXACT)));
    Schema metaSchema = MetaSchemas.verifiedIn(validator);
    for (JsonNode document : documents.values()) {
      new SchemaRules(documents).check(document);
      require(metaSchema.validate(document).isEmpty(), "a schema breaks the meta-schema");
    }
    try {
      for (String id : documents.keySet()) {
        schemas.put(id, validator.getSchema(SchemaLocation.of(id)));
        schemas.get(id).initializeValidators();
      }
    } catch (SchemaException | PatternSyntaxException failure) {
      throw new ContractRefusal("a schema does not compile: " + failure.getMessage());
    }
  }

  public void validate(String schemaId, byte[] bytes, JsonLimits limits) {
    require(schemas.containsKey(schemaId), "the schema was not loaded");
    var errors = schemas.get(schemaId).validate(new StrictParser(limits).payload(bytes));
    // The validator's message may quote the value.
    if (!errors.isEmpty())
      throw new ContractRefusal("the payload breaks " + errors.get(0).getSchemaLocation());
  }

  /** RE2 never backtracks, and refuses a pattern that would need to. */
  private static RegularExpression linear(String pattern) {
    var compiled = Pattern.compile(pattern);
    return text -> compiled.matcher(text).find();
  }
}
