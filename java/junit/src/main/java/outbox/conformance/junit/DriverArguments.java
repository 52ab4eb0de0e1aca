package outbox.conformance.junit;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps `.outbox/java.args`, with which a config starts a driver on this test's class path. Much of
 * a JVM's start is the loading of classes, so it archives those that the first drivers took from
 * libraries, for the later ones to map. An archive holds no data, and a JVM ignores a stale one.
 */
final class DriverArguments implements AutoCloseable {
  private final Path folder;
  private final Path archive;
  private final Path nextArchive;
  private final Path classLists;
  private final ClassPath classPath;
  private boolean listing;
  private Process archiving;

  DriverArguments(Path project) throws IOException {
    folder = project.resolve(".outbox");
    archive = folder.resolve("classes.jsa");
    nextArchive = folder.resolve("next.jsa");
    classLists = Files.createDirectories(folder.resolve("class-lists"));
    classPath = ClassPath.ofThisTest(project);
    listing = !classPath.libraries().isEmpty();
    Files.writeString(folder.resolve(".gitignore"), "*\n");
    for (Path list : lists()) Files.delete(list);
    write();
  }

  /** Takes the archive a step further, and does not wait for it. */
  void advance() throws IOException {
    // A run that needs only one driver would gain nothing.
    if (listing && lists().size() > 1) startArchiving();
    else if (archiving != null && !archiving.isAlive()) {
      if (archiving.exitValue() == 0 && Files.exists(nextArchive)) replace(archive, nextArchive);
      archiving = null;
      write();
    }
  }

  @Override
  public void close() throws IOException {
    listing = false;
    if (archiving != null) archiving.onExit().join();
    advance();
    write();
  }

  private void startArchiving() throws IOException {
    listing = false;
    write();
    Path longest = lists().stream().max(Comparator.comparing(list -> list.toFile().length())).get();
    // Its driver may be in the middle of a line.
    byte[] bytes = Files.readAllBytes(longest);
    int end = bytes.length;
    while (end > 0 && bytes[end - 1] != '\n') end--;
    Path list = Files.write(folder.resolve("classes.list"), Arrays.copyOf(bytes, end));
    Path arguments =
        writeArguments(
            "archive.args",
            List.of("-Xshare:dump", "-XX:SharedClassListFile=" + list, sharing(nextArchive)),
            classPath.libraries());
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    archiving =
        new ProcessBuilder(java, "@" + arguments)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("archive.log").toFile())
            .start();
  }

  private void write() throws IOException {
    // A driver is short-lived, so compiling it well costs more than it saves.
    var flags = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    if (Files.exists(archive)) flags.addAll(List.of(sharing(archive), "-Xlog:cds*=off"));
    if (listing) flags.add("-XX:DumpLoadedClassList=" + classLists.resolve("%p"));
    writeArguments("java.args", flags, classPath.entries());
  }

  private Path writeArguments(String name, List<String> flags, List<Path> entries)
      throws IOException {
    List<String> lines =
        Stream.concat(flags.stream(), Stream.of("-cp", ClassPath.join(entries)))
            .map(each -> '"' + each.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
            .toList();
    var encoding = Charset.forName(System.getProperty("native.encoding"));
    return replace(folder.resolve(name), Files.write(folder.resolve("next.args"), lines, encoding));
  }

  private List<Path> lists() throws IOException {
    try (var files = Files.list(classLists)) {
      return files.toList();
    }
  }

  private static String sharing(Path file) {
    return "-XX:SharedArchiveFile=" + file;
  }

  /** In one step, since a driver may be starting. */
  private static Path replace(Path file, Path next) throws IOException {
    return Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
