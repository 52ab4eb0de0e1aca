package outbox.conformance.junit;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A driver's class path. It begins with {@code libraries}, since only a beginning is archived. */
record ClassPath(List<Path> libraries, List<Path> entries) {
  private static final Pattern TEST_OUTPUT =
      Pattern.compile("[/\\\\](test|test-classes|test[/\\\\](classes|resources))[/\\\\]?$");

  /** Folders, and files of which every copy is read, or none. */
  private static final Pattern IN_ANY_ORDER =
      Pattern.compile(".*/|module-info\\.class|META-INF/(MANIFEST|LICENSE|NOTICE|spring).*");

  static ClassPath ofThisTest(Path project) throws IOException {
    // The tests' folders go last, so that their application.yml or logback.xml hides no real one.
    List<Path> entries =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.isEmpty())
            .map(entry -> Path.of(entry).toAbsolutePath())
            .sorted(Comparator.comparing(ClassPath::isTestOutput))
            .toList();
    List<Path> libraries =
        entries.stream()
            .filter(entry -> Files.isRegularFile(entry) && !entry.startsWith(project))
            .toList();
    List<Path> own = entries.stream().filter(entry -> !libraries.contains(entry)).toList();

    Set<String> hidden = namesIn(own.stream().filter(entry -> !isTestOutput(entry)).toList());
    hidden.retainAll(namesIn(libraries));
    if (!hidden.stream().allMatch(IN_ANY_ORDER.asMatchPredicate())) {
      return new ClassPath(List.of(), entries);
    }
    return new ClassPath(libraries, Stream.concat(libraries.stream(), own.stream()).toList());
  }

  static String join(List<Path> entries) {
    return entries.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  private static boolean isTestOutput(Path entry) {
    return TEST_OUTPUT.matcher(entry.toString()).find();
  }

  private static Set<String> namesIn(List<Path> entries) throws IOException {
    Set<String> names = new HashSet<>();
    for (Path entry : entries) {
      if (Files.isDirectory(entry)) {
        try (var files = Files.walk(entry)) {
          files.forEach(file -> names.add(entry.relativize(file).toString()));
        }
      } else if (entry.toString().endsWith(".jar") && Files.exists(entry)) {
        try (var jar = new ZipFile(entry.toFile())) {
          jar.stream().map(ZipEntry::getName).forEach(names::add);
        }
      }
    }
    return names;
  }
}
