package outbox.conformance.driver.contracts;

import com.grack.nanojson.JsonObject;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;

/** One request to encode, with what its twist does to the order. */
final class Encoding {
  /** Those of an order, which is an object that holds a list of objects. */
  private static final int DEPTH = 3;

  private static final int FIELDS = 9;

  private final Reads ofReference = new Reads();
  private final Reads ofTags = new Reads();

  /** An encoder that reads fields past their accessors is counted by its passes over the tags. */
  int reads() {
    return ofReference.count() > 0 ? ofReference.count() : ofTags.count();
  }

  EncoderCalls.Bytes run(EncoderCalls calls, JsonObject params) throws Exception {
    var records = new PayloadRecords(calls.payloads());
    var contract = Requests.offer(params.getObject("contract"), records);
    var values = new JsonObject(params.getObject("order"));
    values.putIfAbsent("note", null);
    List<Object> tags = new ArrayList<>(values.getArray("tags"));
    Class<? extends Record> type = contract.type();
    var limits = calls.limits();
    String twist = params.getString("twist", "");
    switch (twist) {
      case "", "map" -> {}
      case "subtype", "nested-subtype" -> throw new Impossible("a record has no subtype");
      case "unregistered" -> type = records.type("LookAlike");
      case "custom-serializer" -> {
        type = records.type("SelfWriting");
        contract =
            new ContractsCalls.Offer(
                contract.id(),
                contract.version(),
                contract.destination(),
                type,
                contract.fieldOrder(),
                contract.schema());
      }
      case "unstable-field" ->
          values.put(
              "tags",
              watched(
                  tags,
                  index -> {
                    if (index == 0) ofTags.next();
                  }));
      case "growing-list" ->
          values.put(
              "tags",
              watched(
                  tags,
                  index -> {
                    if (ofTags.next() == 1) tags.add("more");
                  }));
      case "shrinking-list" ->
          values.put(
              "tags",
              watched(
                  tags,
                  index -> {
                    if (ofTags.next() == 1) tags.remove(tags.size() - 1);
                  }));
      case "endless-list" ->
          values.put(
              "tags", watched(Collections.nCopies(Integer.MAX_VALUE, ""), index -> ofTags.next()));
      case "too-deep" -> limits = lowered(limits, DEPTH - 1, limits.objectSize());
      case "too-wide" -> limits = lowered(limits, limits.depth(), FIELDS - 1);
      default -> throw new UnsupportedOperationException(twist);
    }
    Object payload =
        twist.equals("map") ? new LinkedHashMap<>(values) : PayloadRecords.make(type, values);
    var metadata = Requests.metadata(params.getObject("metadata"));
    Reads.countReferenceIn(twist.equals("unstable-field") ? ofReference : null);
    try {
      return calls.encode(contract, payload, metadata, limits);
    } finally {
      Reads.countReferenceIn(null);
    }
  }

  private static List<Object> watched(List<?> items, Consumer<Integer> afterRead) {
    return new AbstractList<>() {
      @Override
      public Object get(int index) {
        Object item = items.get(index);
        afterRead.accept(index);
        return item;
      }

      @Override
      public int size() {
        return items.size();
      }
    };
  }

  private static ContractsCalls.Limits lowered(
      ContractsCalls.Limits own, int depth, int objectSize) {
    return new ContractsCalls.Limits(
        depth,
        own.stringCharacters(),
        own.stringBytes(),
        own.arrayLength(),
        objectSize,
        own.numberCharacters(),
        own.payloadBytes(),
        own.envelopeBytes());
  }
}
