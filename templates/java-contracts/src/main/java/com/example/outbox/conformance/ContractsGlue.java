package com.example.outbox.conformance;

import com.example.outbox.contracts.Binding;
import com.example.outbox.contracts.Card;
import com.example.outbox.contracts.Catalog;
import com.example.outbox.contracts.ClosedRegistry;
import com.example.outbox.contracts.Contract;
import com.example.outbox.contracts.ContractRefusal;
import com.example.outbox.contracts.Contribution;
import com.example.outbox.contracts.Descriptor;
import com.example.outbox.contracts.EnvelopeEncoder;
import com.example.outbox.contracts.Evidence;
import com.example.outbox.contracts.JsonLimits;
import com.example.outbox.contracts.MetaSchemas;
import com.example.outbox.contracts.PartitionKey;
import com.example.outbox.contracts.SchemaSource;
import com.example.outbox.contracts.StrictParser;
import java.util.List;
import java.util.Map;
import outbox.conformance.driver.contracts.CatalogCalls;
import outbox.conformance.driver.contracts.EncoderCalls;
import outbox.conformance.driver.contracts.EvidenceCalls;
import outbox.conformance.driver.contracts.Impossible;
import outbox.conformance.driver.contracts.RegistryCalls;

/** Point each call at your own code. Pass the input on as it is, and check nothing here. */
public final class ContractsGlue
    implements CatalogCalls, EncoderCalls, RegistryCalls, EvidenceCalls {
  private final EnvelopeEncoder encoder;

  /** The Spring starter fills the parameters with your application's beans. */
  public ContractsGlue(EnvelopeEncoder encoder) {
    this.encoder = encoder;
  }

  @Override
  public Limits limits() {
    JsonLimits own = encoder.limits();
    return new Limits(
        own.depth(),
        own.stringCharacters(),
        own.stringBytes(),
        own.arrayLength(),
        own.objectSize(),
        own.numberCharacters(),
        own.payloadBytes(),
        own.envelopeBytes());
  }

  @Override
  public Class<?> payloads() {
    return Payloads.class;
  }

  @Override
  public boolean isRefusal(Exception thrown) {
    return thrown instanceof ContractRefusal;
  }

  @Override
  public Compiled compileCatalog(List<Offer> contracts) {
    Catalog catalog = catalogOf(contracts);
    var ids = catalog.contracts().stream().map(Contract::id).toList();
    return new Compiled(ids, catalog.digest(), catalog.schemaDigest());
  }

  @Override
  public Activated activate(Deployment deployment) {
    Catalog catalog = catalogOf(deployment.contracts());
    var bindings = deployment.bindings().stream().map(ContractsGlue::settingsOf).toList();
    CardState card = deployment.card();
    Map<String, String> cards = card == null ? Map.of() : Map.of(card.role(), card.id());
    var made = Descriptor.compile(deployment.active(), catalog, bindings, cards);
    return new Activated(
        made.active(),
        made.readiness(),
        made.settingsDigest(),
        statesOf(made.cards()),
        catalog.contracts(),
        made);
  }

  @Override
  public List<CardState> cards() {
    return statesOf(Card.ALL);
  }

  @Override
  public void forge(Kind kind, Deployment sound) {
    Impossible.ifClosed(
        switch (kind) {
          case CONTRACT -> Contract.class;
          case BINDING -> Binding.class;
          case DESCRIPTOR -> Descriptor.class;
        });
  }

  @Override
  public byte[] partitionKey(String tenant, String destination, String type, String id) {
    return PartitionKey.v1(tenant, destination, type, id);
  }

  @Override
  public Bytes encode(Offer contract, Object payload, Metadata m, Limits limits) {
    var header =
        new EnvelopeEncoder.Header(
            m.eventId(),
            m.occurredAt(),
            m.tenant(),
            m.aggregateType(),
            m.aggregateId(),
            m.correlationId());
    var encoded = encoderWith(limits).encode(catalogOf(List.of(contract)), payload, header);
    return new Bytes(encoded.envelope(), encoded.payload());
  }

  @Override
  public String parsePayload(byte[] bytes) {
    return new StrictParser(encoder.limits()).payload(bytes).toString();
  }

  @Override
  public String parseEnvelope(byte[] bytes) {
    return new StrictParser(encoder.limits()).envelope(bytes).toString();
  }

  @Override
  public Validator loadSchemas(List<SchemaBytes> schemas) {
    var registry = new ClosedRegistry(schemas.stream().map(ContractsGlue::sourceOf).toList());
    return (schemaId, document) -> {
      registry.validate(schemaId, document, encoder.limits());
      return true;
    };
  }

  @Override
  public Map<String, String> metaSchemaPins() {
    return MetaSchemas.PINS;
  }

  @Override
  public List<String> evidenceParts() {
    return Evidence.CLAIM_OF_PART.keySet().stream().sorted().toList();
  }

  @Override
  public Combined combineEvidence(Map<String, Boolean> parts) {
    var schema = new SchemaBytes(Evidence.schema().bytes(), Evidence.schema().sha256());
    return new Combined(
        Evidence.combine(parts),
        Evidence.SCHEMA_ID,
        List.of(schema),
        Evidence.unsupportedClaims(parts));
  }

  @Override
  public void checkEvidence(byte[] manifest) {
    Evidence.check(manifest);
  }

  private EnvelopeEncoder encoderWith(Limits to) {
    if (to.equals(limits())) return encoder;
    return new EnvelopeEncoder(
        new JsonLimits(
            to.depth(),
            to.stringCharacters(),
            to.stringBytes(),
            to.arrayLength(),
            to.objectSize(),
            to.numberCharacters(),
            to.payloadBytes(),
            to.envelopeBytes()));
  }

  private static Catalog catalogOf(List<Offer> offers) {
    return Catalog.compile(offers.stream().map(ContractsGlue::contributionOf).toList());
  }

  private static Contribution contributionOf(Offer o) {
    return new Contribution(
        o.id(), o.version(), o.destination(), o.type(), o.fieldOrder(), sourceOf(o.schema()));
  }

  private static SchemaSource sourceOf(SchemaBytes schema) {
    return new SchemaSource(schema.bytes(), schema.sha256());
  }

  private static Binding.Settings settingsOf(Route route) {
    return new Binding.Settings(
        route.destination(),
        route.topic(),
        route.bootstrapServers(),
        route.relaxed() == Guarantee.ORDERING ? "none" : "per-aggregate",
        route.relaxed() == Guarantee.SCHEMA ? "off" : "enforced",
        route.relaxed() == Guarantee.SECURITY ? "plaintext" : "authenticated-tls");
  }

  private static List<CardState> statesOf(List<Card> cards) {
    return cards.stream()
        .map(
            c ->
                new CardState(
                    c.id(), c.role(), c.implemented() ? "implemented" : "not-implemented"))
        .toList();
  }
}
