package outbox.conformance.rules;

import com.google.gson.Gson;
import com.tngtech.archunit.ArchConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Answers each request file that is named on the command line, in a file beside it. */
public final class Main {
  private static final Map<String, Function<Codebase, Verdict>> RULES =
      Map.of(
          "architecture/core-purity", Purity::ofCore,
          "architecture/core-test-purity", Purity::ofTests,
          "architecture/report-shape", ReportShape::judge,
          "architecture/report-port", ReportPort::judge,
          "architecture/no-noop-binding", NoNoopBinding::judge,
          "architecture/single-reporter", SingleReporter::judge,
          "architecture/layers", Layers::judge,
          "architecture/no-leaked-types", NoLeakedTypes::judge,
          "architecture/fail-closed-publisher", FailClosedPublisher::judge,
          "architecture/relay-not-a-bean", RelayNotABean::judge);

  private record Answer(
      String error, int classes, List<String> coreFolders, Map<String, Verdict> rules) {}

  private Main() {}

  public static void main(String[] files) throws IOException {
    // Of the JDK's classes, only those that the project extends matter. Reading the others takes
    // most of a run.
    for (String kind : List.of("MemberTypes", "AccessesToTypes", "GenericSignatureTypes")) {
      ArchConfiguration.get()
          .setProperty("import.dependencyResolutionProcess.maxIterationsFor" + kind, "0");
    }
    Gson gson = new Gson();
    for (String file : files) {
      Request request = gson.fromJson(Files.readString(Path.of(file)), Request.class);
      Files.writeString(Path.of(file + ".answer"), gson.toJson(answer(request)));
    }
  }

  private static Answer answer(Request request) {
    try {
      Codebase codebase = new Codebase(request);
      Map<String, Verdict> verdicts = new HashMap<>();
      for (String id : request.rules()) {
        verdicts.put(id, RULES.get(id).apply(codebase));
      }
      return new Answer(null, codebase.classes.size(), codebase.coreFolders(), verdicts);
    } catch (ConfigException e) {
      return new Answer(e.getMessage(), 0, List.of(), Map.of());
    }
  }
}
