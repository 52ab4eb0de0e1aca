package outbox.conformance.driver.contracts;

import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Answers the suite's requests from the glue. Glue needs only {@code ContractsDriver}. */
public final class ContractsProtocol {
  private static final Map<String, Class<?>> CAPABILITIES =
      Map.of(
          "catalog",
          CatalogCalls.class,
          "encoder",
          EncoderCalls.class,
          "registry",
          RegistryCalls.class,
          "evidence",
          EvidenceCalls.class);

  private final ContractsCalls calls;
  private final Function<Throwable, String> describe;
  private RegistryCalls.Validator validator;

  public ContractsProtocol(ContractsCalls calls, Function<Throwable, String> describe) {
    this.calls = calls;
    this.describe = describe;
  }

  public Map<String, ?> answer(String method, JsonObject params) throws Exception {
    // A refusal carries its counts too.
    Map<String, Object> reply = new HashMap<>();
    try {
      reply.putAll(result(method, params, reply));
    } catch (Exception thrown) {
      if (!(thrown instanceof Impossible) && !calls.isRefusal(thrown)) throw thrown;
      reply.put("refused", describe.apply(thrown));
    }
    return reply;
  }

  private Map<String, ?> result(String method, JsonObject params, Map<String, Object> counts)
      throws Exception {
    return switch (method) {
      case "hello" -> hello();
      case "compileCatalog" ->
          fields(
              catalog()
                  .compileCatalog(
                      Requests.each(params, "contracts", one -> Requests.offer(one, records()))));
      case "activate" -> activate(Requests.deployment(params, records()), counts);
      case "cards" -> Map.of("cards", json(catalog().cards()));
      case "forge" ->
          forge(
              Requests.constant(CatalogCalls.Kind.class, params.getString("kind")),
              params.getBoolean("genuine"));
      case "partitionKey" ->
          Map.of(
              "key",
              json(
                  catalog()
                      .partitionKey(
                          params.getString("tenant"),
                          params.getString("destination"),
                          params.getString("aggregateType"),
                          params.getString("aggregateId"))));
      case "encode" -> encode(params, counts);
      case "parse" ->
          Map.of("json", parse(params.getString("as"), Requests.bytes(params, "bytes")));
      case "loadSchemas" ->
          load(
              Requests.each(params, "schemas", Requests::schema),
              params.getString("alterMetaSchema"));
      case "validate" ->
          Map.of(
              "valid",
              validator.isValid(params.getString("schemaId"), Requests.bytes(params, "bytes")));
      case "metaSchemas" ->
          Map.of(
              "pins",
              ((RegistryCalls) calls)
                  .metaSchemaPins().entrySet().stream()
                      .map(pin -> Map.of("id", pin.getKey(), "sha256", pin.getValue()))
                      .toList());
      case "combineEvidence" -> combine(params);
      case "checkEvidence" -> {
        ((EvidenceCalls) calls).checkEvidence(Requests.bytes(params, "manifest"));
        yield Map.of();
      }
      default -> throw new NoSuchMethodException(method);
    };
  }

  private Map<String, ?> hello() throws ReflectiveOperationException {
    return Map.of(
        "name", calls.getClass().getName(),
        "capabilities",
            CAPABILITIES.keySet().stream()
                .filter(name -> CAPABILITIES.get(name).isInstance(calls))
                .toList(),
        "limits", fields(calls.limits()),
        "evidenceParts",
            calls instanceof EvidenceCalls evidence ? evidence.evidenceParts() : List.of());
  }

  private Map<String, ?> activate(CatalogCalls.Deployment deployment, Map<String, Object> counts)
      throws Exception {
    CatalogCalls.Activated made;
    try (var resources = new Resources()) {
      try {
        made = catalog().activate(deployment);
      } finally {
        counts.put("resources", resources.count());
      }
    }
    Set<String> held = HeldTexts.of(made.contracts());
    if (made.descriptor() instanceof AutoCloseable open) open.close();
    return Map.of(
        "state",
        made.active() ? "ACTIVE" : "DISABLED",
        "readiness",
        made.readiness(),
        "settingsDigest",
        made.settingsDigest(),
        "cards",
        json(made.cards()),
        "contracts",
        held);
  }

  /** Activation hands a genuine value of each kind to its consumer. */
  private Map<String, ?> forge(CatalogCalls.Kind kind, boolean genuine) throws Exception {
    var sound = Requests.soundDeployment(records());
    if (genuine) activate(sound, new HashMap<>());
    else catalog().forge(kind, sound);
    return Map.of();
  }

  private Map<String, ?> encode(JsonObject params, Map<String, Object> counts) throws Exception {
    var encoding = new Encoding();
    try {
      var bytes = encoding.run((EncoderCalls) calls, params);
      return Map.of("envelope", json(bytes.envelope()), "validated", json(bytes.payload()));
    } finally {
      counts.put("reads", encoding.reads());
    }
  }

  private String parse(String as, byte[] bytes) throws Exception {
    var encoder = (EncoderCalls) calls;
    return as.equals("payload") ? encoder.parsePayload(bytes) : encoder.parseEnvelope(bytes);
  }

  private Map<String, ?> load(List<ContractsCalls.SchemaBytes> schemas, String altered)
      throws Exception {
    var registry = (RegistryCalls) calls;
    validator =
        altered == null
            ? registry.loadSchemas(schemas)
            : registry.loadWithAltered(altered, schemas);
    return Map.of();
  }

  private Map<String, ?> combine(JsonObject params) throws Exception {
    Map<String, Boolean> parts = new LinkedHashMap<>();
    for (var part : Requests.each(params, "parts", one -> one))
      parts.put(part.getString("id"), part.getBoolean("passed"));
    return fields(((EvidenceCalls) calls).combineEvidence(parts));
  }

  private CatalogCalls catalog() {
    return (CatalogCalls) calls;
  }

  private PayloadRecords records() {
    return new PayloadRecords(calls.payloads());
  }

  private static Map<String, ?> fields(Record value) throws ReflectiveOperationException {
    Map<String, Object> fields = new HashMap<>();
    for (var component : value.getClass().getRecordComponents())
      fields.put(component.getName(), json(component.getAccessor().invoke(value)));
    return fields;
  }

  private static Object json(Object value) throws ReflectiveOperationException {
    if (value instanceof byte[] bytes) return Base64.getEncoder().encodeToString(bytes);
    if (value instanceof Record each) return fields(each);
    if (!(value instanceof List<?> items)) return value;
    List<Object> converted = new ArrayList<>();
    for (Object item : items) converted.add(json(item));
    return converted;
  }
}
