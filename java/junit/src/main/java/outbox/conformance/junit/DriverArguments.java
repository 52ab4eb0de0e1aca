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
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/**
 * Keeps `.outbox/java.args`, with which a config starts a driver on this test's class path, and
 * `driver.args`, which also names the test as the main class. Much of a JVM's start is the loading
 * of classes, so it archives those that the first drivers took from libraries, for the later ones
 * to map. An archive holds no data, and a JVM ignores a stale one.
 */
final class DriverArguments implements AutoCloseable {
  private static final String AGENT = "outbox.conformance.spring.SocketHooks";

  private final Class<?> glue;
  private final Path folder;
  private final Path agent;
  private final Path archive;
  private final Path nextArchive;
  private final Path classLists;
  private final ClassPath classPath;
  private boolean listing;
  private Process archiving;

  DriverArguments(Path project, Class<?> glue) throws IOException {
    this.glue = glue;
    folder = project.resolve(".outbox");
    archive = folder.resolve("classes.jsa");
    nextArchive = folder.resolve("next.jsa");
    classLists = Files.createDirectories(folder.resolve("class-lists"));
    classPath = ClassPath.ofThisTest(project);
    listing = !classPath.libraries().isEmpty();
    Files.writeString(folder.resolve(".gitignore"), "*\n");
    for (Path list : lists()) Files.delete(list);
    agent =
        glue.getResource("/" + AGENT.replace('.', '/') + ".class") == null ? null : writeAgent();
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
    if (agent != null) flags.add("-javaagent:" + agent);
    writeArguments("java.args", flags, classPath.entries());
    writeArguments("driver.args", flags, classPath.entries(), glue.getName());
  }

  /** The Spring starter's agent is on the class path, so its jar is only a manifest. */
  private Path writeAgent() throws IOException {
    var manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", AGENT);
    manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
    Path next = folder.resolve("next.jar");
    new JarOutputStream(Files.newOutputStream(next), manifest).close();
    return replace(folder.resolve("agent.jar"), next);
  }

  private Path writeArguments(String name, List<String> flags, List<Path> entries, String... main)
      throws IOException {
    List<String> lines =
        Stream.of(flags, List.of("-cp", ClassPath.join(entries)), List.of(main))
            .flatMap(List::stream)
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
