package dev.memwake.junit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;
import programs.junit.RunSuites.Result;

/** What came of the suites that one forked JVM ran. */
record Results(Outcome outcome, List<Result> all) {
  static Results of(Program program, String... runs) throws IOException {
    Outcome outcome = program.run(runs);
    assertThat(outcome.status()).as(outcome.toString()).isZero();
    String json = Files.readString(program.recordingFile().resolveSibling("results.json"));
    Results results = new Results(outcome, List.of(new Gson().fromJson(json, Result[].class)));
    assertThat(results.failuresIn("engine")).isEmpty();
    return results;
  }

  Result of(String name) {
    return all.stream()
        .filter(result -> result.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError(name + " did not run"));
  }

  void assertPassed(String... names) {
    for (String name : names) {
      assertThat(of(name).status()).as(of(name).toString()).isEqualTo("SUCCESSFUL");
    }
  }

  /** The class and the message of what it threw. */
  AbstractStringAssert<?> assertFailed(String name) {
    assertThat(of(name).status()).as(name).isEqualTo("FAILED");
    return assertThat(of(name).failure());
  }

  void assertLeaked(String name, int bytes) {
    assertFailed(name)
        .startsWith("dev.memwake.MemoryError: leak: 1 block (" + bytes + " byte")
        .containsOnlyOnce("leak:");
  }

  List<String> failuresIn(String prefix) {
    return all.stream()
        .filter(result -> result.name().startsWith(prefix) && result.status().equals("FAILED"))
        .map(result -> result.name().substring(prefix.length()))
        .toList();
  }

  /** The status of each invocation of a template, in order. */
  List<String> runsOf(String template) {
    return all.stream()
        .filter(result -> result.name().startsWith(template + "/#"))
        .map(Result::status)
        .toList();
  }
}
