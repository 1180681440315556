package dev.memwake.analyzer.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.memwake.analyzer.model.Analysis;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.Writer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.owasp.encoder.Encode;

/** One page that holds its data, styles and scripts, and whose policy lets it load nothing else. */
public final class HtmlReport implements Report {
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");
  private static final int MOST_PLAIN_CHARACTERS = 100_000;
  private static final List<String> STYLES =
      List.of(
          "uplot/uPlot.min.css",
          "theme.css",
          "page.css",
          "findings.css",
          "charts.css",
          "table.css");

  /** They share one scope, and only the last runs anything. */
  private static final List<String> SCRIPTS =
      List.of(
          "uplot/uPlot.iife.min.js",
          "dom.js",
          "search.js",
          "units.js",
          "theme.js",
          "stacks.js",
          "table.js",
          "summary.js",
          "memory.js",
          "findings.js",
          "excused.js",
          "marks.js",
          "chart.js",
          "timeline.js",
          "calltree.js",
          "flame.js",
          "sites.js",
          "main.js");

  @Override
  public void write(Analysis analysis, Writer out) throws IOException {
    String style = resources(STYLES);
    String script = "'use strict';\n/*\n" + resource("uplot/LICENSE") + "*/\n" + resources(SCRIPTS);
    Map<String, String> slots =
        Map.of(
            "styleHash", hash(style),
            "scriptHash", hash(script),
            "style", style,
            "script", script,
            "verdict", Encode.forHtmlContent(TextReport.verdict(analysis)),
            "plain", Encode.forHtmlContent(plain(analysis)));
    // One pass over the template, so that a name in a recording is never taken for a slot.
    String template = resource("page.html");
    int written = 0;
    for (Matcher slot = SLOT.matcher(template); slot.find(); written = slot.end()) {
      out.write(template, written, slot.start() - written);
      if (slot.group(1).equals("data")) {
        Page.write(analysis, out);
      } else {
        out.write(Objects.requireNonNull(slots.get(slot.group(1))));
      }
    }
    out.write(template, written, template.length() - written);
  }

  /** For viewers that run no scripts, as some CI servers do not. */
  private static String plain(Analysis analysis) throws IOException {
    var text = new StringWriter();
    new TextReport(false, true).write(analysis, text);
    StringBuffer all = text.getBuffer();
    return all.length() <= MOST_PLAIN_CHARACTERS
        ? all.toString()
        : all.substring(0, all.lastIndexOf("\n", MOST_PLAIN_CHARACTERS)) + "\n... (cut short)";
  }

  private static String resources(List<String> names) throws IOException {
    var all = new StringBuilder();
    for (String name : names) {
      all.append(resource(name)).append('\n');
    }
    return all.toString();
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = HtmlReport.class.getResourceAsStream("html/" + name)) {
      // A browser drops carriage returns before it checks a hash.
      return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8).replace("\r", "");
    }
  }

  private static String hash(String text) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return Base64.getEncoder().encodeToString(digest);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }
}
