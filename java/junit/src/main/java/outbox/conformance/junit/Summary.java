package outbox.conformance.junit;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What a build prints of a run: its problems and worst causes, and where the rest is. */
final class Summary {
  private static final int CAUSES_TOLD = 10;
  private static final int LINES_OF_A_PROBLEM = 10;

  private Summary() {}

  static String of(Path out, Path log) throws Exception {
    JsonObject report = JsonParser.object().from(Files.readString(out.resolve("report.json")));
    List<String> lines = new ArrayList<>();
    for (Object problem : report.getArray("problems")) {
      lines.addAll(("ERROR " + problem).lines().limit(LINES_OF_A_PROBLEM).toList());
    }
    JsonArray causes = report.getArray("causes", new JsonArray());
    for (int i = 0; i < Math.min(causes.size(), CAUSES_TOLD); i++) {
      lines.addAll(linesOf("Cause %d of %d".formatted(i + 1, causes.size()), causes.getObject(i)));
    }
    Files.readAllLines(log).stream().filter(line -> line.contains("Verdict: ")).forEach(lines::add);
    lines.add("  Report    " + out.resolve("index.html").toUri());
    lines.add("  Output    " + log);
    return String.join("\n", lines);
  }

  private static List<String> linesOf(String title, JsonObject cause) {
    JsonObject evidence = cause.getObject("evidence");
    String status = cause.getString("status").toUpperCase(Locale.ROOT);
    int others = cause.getArray("checks").size() - 1;
    String also = others > 0 ? ", and %d more".formatted(others) : "";
    List<String> lines = new ArrayList<>();
    lines.add("%s: %s %s%s".formatted(title, status, evidence.getString("check"), also));
    lines.add("  " + cause.getString("summary"));
    JsonObject at = evidence.getObject("location");
    if (at != null) lines.add("  At        " + at.get("file") + ":" + at.get("line"));
    lines.add("  Fix       " + cause.getString("fix"));
    lines.add("  Rerun     " + evidence.getString("rerun"));
    return lines;
  }
}
