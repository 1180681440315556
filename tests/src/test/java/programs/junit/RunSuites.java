package programs.junit;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;

/**
 * Runs suites through the test kit and writes what came of each test to {@code results.json}. Each
 * argument is one run of the engine: {@code CLASS[,CLASS]... [PARAMETER=VALUE]...}.
 */
public final class RunSuites {
  /** The name is the path from the suite, as in {@code Lifecycles/Inner/parameterized/#2}. */
  public record Result(String name, String status, String failure, List<String> suppressed) {}

  public static void main(String[] runs) throws IOException {
    List<Result> results = new ArrayList<>();
    for (String run : runs) {
      String[] words = run.split(" ");
      var engine = EngineTestKit.engine("junit-jupiter");
      for (String suite : words[0].split(",")) {
        engine.selectors(selectClass(suite.contains(".") ? suite : "programs.junit." + suite));
      }
      engine.configurationParameter("memwake.waitMillis", "100");
      for (String parameter : Arrays.copyOfRange(words, 1, words.length)) {
        engine.configurationParameter(parameter.split("=")[0], parameter.split("=")[1]);
      }
      engine.execute().allEvents().finished().stream()
          .map(RunSuites::resultOf)
          .forEach(results::add);
    }
    Files.writeString(Path.of("results.json"), new Gson().toJson(results));
  }

  private static Result resultOf(Event event) {
    TestExecutionResult result = event.getRequiredPayload(TestExecutionResult.class);
    Throwable failure = result.getThrowable().orElse(null);
    return new Result(
        nameOf(event.getTestDescriptor()),
        result.getStatus().name(),
        failure == null ? "" : failure.toString(),
        failure == null
            ? List.of()
            : Stream.of(failure.getSuppressed()).map(Throwable::toString).toList());
  }

  private static String nameOf(TestDescriptor test) {
    List<String> path = new ArrayList<>();
    for (UniqueId.Segment segment : test.getUniqueId().getSegments()) {
      path.add(segment.getValue().replaceAll("^programs\\.junit\\.|\\(.*", "").replace('$', '/'));
    }
    return path.size() == 1 ? "engine" : String.join("/", path.subList(1, path.size()));
  }
}
