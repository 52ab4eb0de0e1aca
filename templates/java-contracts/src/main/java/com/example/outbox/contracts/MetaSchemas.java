package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import com.networknt.schema.AbsoluteIri;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;

/**
 * The Draft 2020-12 files that the validator carries. An upgrade that changes one fails start-up.
 */
public final class MetaSchemas {
  private static final String DRAFT = "https://json-schema.org/draft/2020-12/";
  static final String DIALECT = DRAFT + "schema";

  public static final Map<String, String> PINS =
      Map.of(
          DIALECT,
          "41da76f5afb7ce062d248f762463a92f7ca47e4e0f905b224ba6afeef91ded0f",
          DRAFT + "meta/applicator",
          "c4a6e4147b91fef7fea6dc058cb1bf93402f7414b76578a8b16aaf1dad6aacef",
          DRAFT + "meta/content",
          "08343747764e4a5814262793cf4d652057a7913863c5950d43297e8e1fdac5b6",
          DRAFT + "meta/core",
          "c2d12a8e4dd11d336dfc83a3f663aa4c69f0b49b3beb094ffeb25b5316f4803d",
          DRAFT + "meta/format-annotation",
          "abc775adfefd89d22358170d9bf93f4ebd2349563bbbedd60f02bef7c812bcc0",
          DRAFT + "meta/format-assertion",
          "6a5a8e13c605e3eff51f9bf8da18078880d81ff1634e391760ccc2e16ee2146f",
          DRAFT + "meta/meta-data",
          "8f76d6e14f41b9b92ef933b708cdc5144c8b5268651ad11918485fb1754f1c76",
          DRAFT + "meta/unevaluated",
          "2dbfbcb73994b670b0976492adee1fffb46c21682784d2f5a4ca561f9e2d0cb4",
          DRAFT + "meta/validation",
          "7010a31e541f32d2be721e2de348df75c9b36876a3ed304877fc0abda1d37a58");

  private MetaSchemas() {}

  static Schema verifiedIn(SchemaRegistry validator) {
    PINS.forEach(
        (id, pin) -> {
          var source = validator.getSchemaLoader().getSchemaResource(AbsoluteIri.of(id));
          try (InputStream used = source.getInputStream()) {
            require(Digest.of(used.readAllBytes()).equals(pin), id + " differs from its pin");
          } catch (IOException missing) {
            throw new UncheckedIOException(missing);
          }
        });
    return validator.getSchema(SchemaLocation.of(DIALECT));
  }
}
