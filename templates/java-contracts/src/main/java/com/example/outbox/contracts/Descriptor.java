package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A catalog with its bindings. It opens nothing, and is never ready: no relay reads it. */
public final class Descriptor {
  private final Map<String, Binding> bindings = new TreeMap<>();
  private final List<Card> cards = new ArrayList<>();
  private final boolean active;

  /** The cards are ids by role. */
  public static Descriptor compile(
      boolean active, Catalog catalog, List<Binding.Settings> settings, Map<String, String> cards) {
    var descriptor = new Descriptor(active);
    Set<String> topics = new HashSet<>();
    for (var one : settings) {
      require(topics.add(one.topic()), "two bindings have one topic");
      Binding earlier = descriptor.bindings.put(one.destination(), new Binding(one));
      require(earlier == null, "a destination is bound twice");
    }
    cards.forEach((role, id) -> descriptor.cards.add(Card.selected(id, role)));
    if (!active) return descriptor;
    var needed =
        catalog.contracts().stream().map(Contract::destination).collect(Collectors.toSet());
    require(!needed.isEmpty(), "the catalog is empty");
    require(descriptor.bindings.keySet().containsAll(needed), "a destination has no binding");
    require(needed.containsAll(descriptor.bindings.keySet()), "a binding has no contract");
    return descriptor;
  }

  private Descriptor(boolean active) {
    this.active = active;
  }

  public boolean active() {
    return active;
  }

  public String readiness() {
    return "NOT_READY";
  }

  public List<Card> cards() {
    return List.copyOf(cards);
  }

  public Binding bindingFor(Contract contract) {
    require(active && bindings.containsKey(contract.destination()), "the contract is not bound");
    return bindings.get(contract.destination());
  }

  public String settingsDigest() {
    var digest = new Digest("outbox.settings.v1").number(bindings.size());
    bindings.values().forEach(binding -> binding.addTo(digest));
    return digest.texts(cards.stream().map(Card::id).sorted().toList()).hex();
  }
}
