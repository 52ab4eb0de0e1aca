package outbox.conformance.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Runs the command, and hands on its junit.xml. Every judgement is the command's. */
final class SuiteRun {
  private static final String MAIN = "node_modules/outbox-conformance/dist/conformance/cli/main.js";
  private static final String CONFIG = "outbox-conformance.config.";

  private final Class<?> glue;
  private final List<String> arguments;
  private final Path project;
  private final Path out;

  SuiteRun(Class<?> glue, List<String> arguments) {
    this.glue = glue;
    this.arguments = arguments;
    project = nearest("npx outbox-conformance init", CONFIG + "json", CONFIG + "ts", CONFIG + "js");
    out = project.resolve(System.getProperty("outbox.out", "reports/outbox-conformance"));
  }

  Stream<DynamicTest> tests() throws Exception {
    File results = out.resolve("junit.xml").toFile();
    Files.deleteIfExists(results.toPath());
    Path log = project.resolve(".outbox/run.log");
    int exitCode;
    try (var drivers = new DriverArguments(project, glue)) {
      exitCode = run(drivers, log);
    }
    if (!results.exists()) {
      throw new IllegalStateException("The suite did not run:\n" + Files.readString(log));
    }
    return Results.testsOf(results, exitCode, Summary.of(out, log));
  }

  private int run(DriverArguments drivers, Path log) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    // A Maven build leaves links to its Node and to itself here.
    Path tools = project.resolve(".outbox/bin");
    Path node = tools.resolve("node");
    command.add(System.getProperty("outbox.node", Files.exists(node) ? node.toString() : "node"));
    command.addAll(List.of(nearest("npm install", MAIN).resolve(MAIN).toString(), "run"));
    command.addAll(arguments);
    command.addAll(List.of("--out", out.toString()));
    for (String flag : List.of("profile", "only", "seed")) {
      String value = System.getProperty("outbox." + flag, "");
      if (!value.isEmpty()) command.addAll(List.of("--" + flag, value));
    }
    var launch = new ProcessBuilder(command).directory(project.toFile()).redirectErrorStream(true);
    // So that `java` in the config is the one that compiled the application.
    String javaBin = Path.of(System.getProperty("java.home"), "bin").toString();
    String path = System.getenv().getOrDefault("PATH", "/usr/bin:/bin");
    launch
        .environment()
        .put("PATH", String.join(File.pathSeparator, javaBin, path, tools.toString()));

    Process suite = launch.start();
    Runtime.getRuntime().addShutdownHook(new Thread(suite::destroy));
    try (var lines = suite.inputReader(UTF_8);
        var output = new PrintStream(log.toFile(), UTF_8)) {
      for (String line; (line = lines.readLine()) != null; ) {
        output.println(line);
        // A sign of life for each subject, in a run of minutes, and GitHub's annotations.
        if (line.startsWith("Checking ") || line.startsWith("::")) System.out.println(line);
        drivers.advance();
      }
      return suite.waitFor();
    } finally {
      suite.destroy();
    }
  }

  /** The working directory, or the nearest folder above it, that holds one of the files. */
  private static Path nearest(String remedy, String... files) {
    Path start = Path.of("").toAbsolutePath();
    return Stream.iterate(start, folder -> folder != null, Path::getParent)
        .filter(folder -> Stream.of(files).anyMatch(file -> Files.exists(folder.resolve(file))))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "There is no %s in %s or above. Run: %s".formatted(files[0], start, remedy)));
  }
}
