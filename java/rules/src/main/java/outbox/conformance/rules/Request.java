package outbox.conformance.rules;

import java.util.List;
import java.util.Map;

/** The {@code architecture} config, with its globs expanded and its defaults filled in. */
record Request(
    List<String> rules,
    List<String> classes,
    List<String> tests,
    List<String> core,
    List<String> compositionRoot,
    List<String> adapters,
    Map<String, List<String>> layers,
    Map<String, List<String>> edges,
    List<String> ports,
    List<String> internalTypes,
    List<String> allowedImports,
    List<String> bannedLibraries,
    List<String> loggers,
    List<String> brokerSdks,
    String reportType,
    String reportPort,
    String failClosedPublisher,
    String failOpenLogger) {}
