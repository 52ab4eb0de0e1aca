package outbox.conformance.junit;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.regex.Pattern;

/** Writes `.outbox/java.args`, with which a config starts a driver on this test's class path. */
final class DriverArguments {
  private static final Pattern TEST_OUTPUT =
      Pattern.compile("[/\\\\](test|test-classes|test[/\\\\](classes|resources))[/\\\\]?$");

  private DriverArguments() {}

  static void write(Path project) throws IOException {
    // The tests' folders go last, so that their application.yml or logback.xml hides no real one.
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .sorted(Comparator.comparing(entry -> TEST_OUTPUT.matcher(entry).find()))
            .filter(entry -> !entry.isEmpty())
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(joining(File.pathSeparator));
    String quoted = '"' + classPath.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    Path folder = Files.createDirectories(project.resolve(".outbox"));
    Files.writeString(folder.resolve(".gitignore"), "*\n");
    // A driver is short-lived, so compiling it well costs more than it saves.
    Files.writeString(
        folder.resolve("java.args"),
        "-XX:TieredStopAtLevel=1\n-XX:+UseSerialGC\n-cp " + quoted + "\n",
        Charset.forName(System.getProperty("native.encoding")));
  }
}
