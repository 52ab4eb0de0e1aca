package outbox.conformance.driver.contracts;

import java.util.List;
import java.util.Map;

/** Your schema registry. */
public interface RegistryCalls extends ContractsCalls {
  interface Validator {
    boolean isValid(String schemaId, byte[] document) throws Exception;
  }

  /** Starts a new registry of these schemas. */
  Validator loadSchemas(List<SchemaBytes> schemas) throws Exception;

  /** The SHA-256 that you pin for each {@code $id}. */
  Map<String, String> metaSchemaPins() throws Exception;

  /**
   * Starts a registry while the meta-schema of this {@code $id} differs from its pin. By default it
   * is changed in the thread's context class loader. Override this if yours are read otherwise.
   */
  default Validator loadWithAltered(String metaSchemaId, List<SchemaBytes> schemas)
      throws Exception {
    return AlteredResource.during(metaSchemaId, () -> loadSchemas(schemas));
  }
}
