package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The contracts that were passed in, and no others. */
public final class Catalog {
  private final List<Contract> contracts;
  private final Map<String, SchemaSource> schemas = new TreeMap<>();
  final ClosedRegistry registry;

  public static Catalog compile(List<Contribution> contributions) {
    return new Catalog(contributions);
  }

  private Catalog(List<Contribution> contributions) {
    var order = Comparator.comparing(Contract::id).thenComparing(Contract::version);
    contracts = contributions.stream().map(Contract::new).sorted(order).toList();
    Set<Object> taken = new HashSet<>();
    for (Contract contract : contracts) {
      require(taken.add(List.of(contract.id(), contract.version())), "a contract is there twice");
      SchemaSource schema = contract.source.schema();
      SchemaSource other = schemas.put(contract.schemaId, schema);
      require(other == null || other.sha256().equals(schema.sha256()), "two schemas have one $id");
    }
    registry = new ClosedRegistry(List.copyOf(schemas.values()));
  }

  public List<Contract> contracts() {
    return contracts;
  }

  public String schemaDigest() {
    var digest = new Digest("outbox.schemas.v1").number(schemas.size());
    schemas.forEach((id, schema) -> digest.text(id).hash(schema.sha256()));
    return digest.hex();
  }

  public String digest() {
    var digest = new Digest("outbox.catalog.v1").number(contracts.size());
    for (Contract contract : contracts) {
      digest.text(contract.id()).number(contract.version()).text(contract.destination());
      digest.texts(contract.source.fieldOrder());
      digest.text(contract.schemaId).hash(contract.source.schema().sha256());
    }
    return digest.hash(schemaDigest()).hex();
  }

  Contract contractOf(Object payload) {
    var matching =
        contracts.stream().filter(one -> one.source.payloadType() == payload.getClass()).toList();
    require(matching.size() == 1, "the payload's type is not that of exactly one contract");
    return matching.get(0);
  }
}
