package outbox.conformance.junit;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.DynamicTest;
import org.w3c.dom.Element;

/**
 * A run's junit.xml as tests. Build tools print every failure, and Maven does so twice, so a
 * check's is one line, and the causes are told once, by the test {@code verdict}.
 */
final class Results {
  /** One bug can fail a hundred checks. Those after this many share one failed test. */
  private static final int FAILURES_TOLD = 10;

  private Results() {}

  static Stream<DynamicTest> testsOf(File junitXml, int exitCode, String summary) throws Exception {
    var document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(junitXml);
    List<DynamicTest> tests = new ArrayList<>();
    int failures = 0;
    for (Element check : within(document.getDocumentElement(), "testcase").toList()) {
      String id = check.getAttribute("name");
      var failure = Stream.concat(within(check, "failure"), within(check, "error")).findFirst();
      var skip = within(check, "skipped").map(Element::getTextContent).findFirst();
      if (failure.isEmpty()) {
        tests.add(dynamicTest(id, () -> assumeTrue(skip.isEmpty(), skip.orElse(""))));
      } else if (++failures <= FAILURES_TOLD) {
        tests.add(failing(id, id + " " + failure.get().getAttribute("message")));
      }
    }
    if (failures > FAILURES_TOLD) {
      String text = "%d more failed or did not run. All are in %s";
      tests.add(failing("more checks", text.formatted(failures - FAILURES_TOLD, junitXml)));
    }
    tests.add(
        exitCode == 0
            ? dynamicTest("verdict", () -> System.out.println(summary))
            : failing("verdict", "The suite's exit code is %d.\n%s".formatted(exitCode, summary)));
    return tests.stream();
  }

  private static DynamicTest failing(String name, String text) {
    var failure = new AssertionError(text);
    // The text says where to look. A stack would only point here.
    failure.setStackTrace(new StackTraceElement[0]);
    return dynamicTest(
        name,
        () -> {
          throw failure;
        });
  }

  private static Stream<Element> within(Element parent, String tag) {
    var nodes = parent.getElementsByTagName(tag);
    return IntStream.range(0, nodes.getLength()).mapToObj(i -> (Element) nodes.item(i));
  }
}
