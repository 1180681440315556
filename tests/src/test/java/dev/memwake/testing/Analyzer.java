package dev.memwake.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.memwake.analyzer.cli.Main;
import dev.memwake.analyzer.cli.Terminal;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;

/** Runs the command in this JVM, for tests that run it many times. */
public final class Analyzer {
  private Analyzer() {}

  public static Outcome run(Object... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    var terminal =
        new Terminal(
            out, OutputStream.nullOutputStream(), new PrintWriter(err), false, false, false);
    int status =
        Main.run(terminal, Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
    return new Outcome(status, out.toString(), err.toString());
  }

  public static JsonReport json(Object... arguments) {
    Outcome outcome =
        run(Stream.concat(Stream.of("--format=json"), Stream.of(arguments)).toArray());
    assertThat(outcome.err()).isEmpty();
    return new JsonReport(
        outcome.status(), JsonParser.parseString(outcome.out()).getAsJsonObject());
  }

  /** The one line that the command gives for input that it cannot use. */
  public static String refusal(Object... arguments) {
    Outcome outcome = run(arguments);
    assertThat(outcome.status()).as(outcome.toString()).isEqualTo(2);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).hasLineCount(1).doesNotContain("Exception", "bug");
    return outcome.err();
  }
}
