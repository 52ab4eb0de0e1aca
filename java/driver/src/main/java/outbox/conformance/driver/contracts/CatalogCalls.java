package outbox.conformance.driver.contracts;

import java.util.List;

/** Your catalog, bindings, capability cards and partition key. */
public interface CatalogCalls extends ContractsCalls {
  record Compiled(List<String> contractIds, String catalogDigest, String schemaDigest) {}

  enum Guarantee {
    ORDERING,
    SCHEMA,
    SECURITY
  }

  /** Set the relaxed guarantee, unless it is null, to the weakest that your settings can say. */
  record Route(
      String destination, String topic, List<String> bootstrapServers, Guarantee relaxed) {}

  /** A card that you lack has the readiness {@code not-implemented}. */
  record CardState(String id, String role, String readiness) {}

  /**
   * The card, unless it is null, replaces yours in its role. Where it has a readiness, your
   * settings claim that it is implemented, if they can.
   */
  record Deployment(boolean active, List<Offer> contracts, List<Route> bindings, CardState card) {}

  /**
   * @param contracts your compiled contracts themselves, whose every field is searched for topics
   * @param descriptor is closed afterwards, if it is {@link AutoCloseable}
   */
  record Activated(
      boolean active,
      String readiness,
      String settingsDigest,
      List<CardState> cards,
      Object contracts,
      Object descriptor) {}

  enum Kind {
    CONTRACT,
    BINDING,
    DESCRIPTOR
  }

  Compiled compileCatalog(List<Offer> contracts) throws Exception;

  /** The threads that this makes, and the files and sockets that it leaves open, are counted. */
  Activated activate(Deployment deployment) throws Exception;

  List<CardState> cards() throws Exception;

  /**
   * Makes a value of this kind without its compiler, and hands it to the code that consumes it.
   * Where Java forbids that, call {@link Impossible#ifClosed}.
   */
  void forge(Kind kind, Deployment sound) throws Exception;

  /** The tenant may be null, and any part may hold a lone surrogate. Pass them on. */
  byte[] partitionKey(String tenant, String destination, String aggregateType, String aggregateId)
      throws Exception;
}
