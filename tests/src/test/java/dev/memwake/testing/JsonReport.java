package dev.memwake.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** What the analyzer says of a recording. */
public record JsonReport(int status, JsonObject json) {
  public static JsonReport of(Path recording, String... options) {
    List<Object> arguments = new ArrayList<>(List.of("--format", "json"));
    arguments.addAll(List.of(options));
    arguments.add(recording);
    Outcome outcome = Analyzer.run(arguments.toArray());
    assertThat(outcome.out()).as(outcome.toString()).startsWith("{");
    return new JsonReport(
        outcome.status(), JsonParser.parseString(outcome.out()).getAsJsonObject());
  }

  public List<JsonObject> rows(String array) {
    return json.getAsJsonArray(array).asList().stream().map(JsonElement::getAsJsonObject).toList();
  }

  /** These fields of each row, joined by spaces, so that a test can compare whole tables. */
  public List<String> table(String array, String... fields) {
    return rows(array).stream()
        .map(
            row ->
                Arrays.stream(fields)
                    .map(row::get)
                    .map(value -> value == null || value.isJsonNull() ? "-" : value.getAsString())
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  /** Each finding as {@code kind source site blocks bytes}. */
  public List<String> findings() {
    return table("findings", "kind", "source", "site", "blocks", "bytes");
  }

  /** Each live row as {@code state source site blocks bytes}. */
  public List<String> live() {
    return table("live", "state", "source", "site", "blocks", "bytes");
  }

  /** The steps of a row's holder on one line: empty if it is lost, and {@code ?} if not known. */
  public static String heldBy(JsonObject row) {
    JsonElement steps = row.get("heldBy");
    return steps.isJsonNull()
        ? "?"
        : steps.getAsJsonArray().asList().stream()
            .map(JsonElement::getAsString)
            .collect(Collectors.joining(" -> "));
  }

  /** A recording in which nothing was tracked proves nothing, and does not pass. */
  public void assertClean() {
    assertThat(rows("runs"))
        .anyMatch(run -> run.getAsJsonObject("allocated").get("blocks").getAsLong() > 0);
    assertThat(findings()).isEmpty();
    assertThat(status).as(json.get("gaps").toString()).isZero();
  }
}
