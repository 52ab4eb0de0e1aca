package outbox.conformance.driver.contracts;

import java.util.List;
import java.util.Map;

/** Your evidence manifest. */
public interface EvidenceCalls extends ContractsCalls {
  /** The schemas hold the manifest's own. */
  record Combined(
      byte[] manifest,
      String schemaId,
      List<SchemaBytes> schemas,
      List<String> unsupportedClaims) {}

  /** Two or more. */
  List<String> evidenceParts();

  /** As though exactly these parts had run, in the map's order, and had passed or not. */
  Combined combineEvidence(Map<String, Boolean> parts) throws Exception;

  void checkEvidence(byte[] manifest) throws Exception;
}
