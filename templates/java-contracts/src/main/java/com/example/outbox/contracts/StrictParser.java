package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.math.BigDecimal;

/** Reads JSON to the last digit, within the limits, and repairs nothing. */
public record StrictParser(JsonLimits limits) {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  public JsonNode payload(byte[] bytes) {
    require(bytes.length <= limits.payloadBytes(), "the payload is too large");
    return document(bytes, limits.depth());
  }

  public JsonNode envelope(byte[] bytes) {
    require(bytes.length <= limits.envelopeBytes(), "the envelope is too large");
    return document(bytes, limits.depth() + 1);
  }

  private JsonNode document(byte[] bytes, int levels) {
    try (JsonParser parser = JSON.createParser(Utf8.decode(bytes))) {
      require(parser.nextToken() != null, "the document is empty");
      JsonNode value = value(parser, levels);
      require(parser.nextToken() == null, "data follows the document");
      return value;
    } catch (IOException | NumberFormatException malformed) {
      // Jackson's message quotes the document.
      throw new ContractRefusal("the document is not strict JSON");
    }
  }

  private JsonNode value(JsonParser parser, int levels) throws IOException {
    require(levels > 0 || !parser.currentToken().isStructStart(), "the document is too deep");
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser, levels - 1);
      case START_ARRAY -> array(parser, levels - 1);
      case VALUE_STRING -> NODES.textNode(limits.checked(parser.getText()));
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
      default -> NODES.nullNode();
    };
  }

  private JsonNode object(JsonParser parser, int levels) throws IOException {
    var object = NODES.objectNode();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      require(object.size() < limits.objectSize(), "an object has too many members");
      String name = limits.checked(parser.currentName());
      parser.nextToken();
      object.set(name, value(parser, levels));
    }
    return object;
  }

  private JsonNode array(JsonParser parser, int levels) throws IOException {
    var array = NODES.arrayNode();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      require(array.size() < limits.arrayLength(), "an array is too long");
      array.add(value(parser, levels));
    }
    return array;
  }

  private JsonNode number(String text) {
    BigDecimal number = limits.checked(new BigDecimal(limits.checkedNumber(text)));
    // The validator tests an integer node for multipleOf as a double.
    boolean small = number.scale() == 0 && number.precision() <= 15;
    return small ? NODES.numberNode(number.longValue()) : new DecimalNode(number);
  }
}
