package dev.memwake.analyzer.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.MadeUp;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.policy.Suppressions;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuppressionsReportTest {
  private static final String RUNNER =
      " java.lang.reflect.Method.invoke org.junit.runners.Runner.run lib.Booter.main";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "a.Codec.open a.Reader.read a.ReaderTest.reads" + RUNNER + ", ' via=a.ReaderTest.reads'",
    "a.Codec.open a.T.lambda$t$0 org.junit.Assert.assertThrows a.T.t" + RUNNER + ", ' via=a.T.t'",
    "a.Codec.open" + RUNNER + ", ''",
    "a.Codec.open a.Table.<clinit> a.FirstTest.t" + RUNNER + ", ' via=a.Table.<clinit>'",
    "a.Codec.open a.Codec.open java.util.List.forEach a.Job.run a.Main.main, ' via=a.Job.run'",
    "a.Codec.open io.netty.util.Loop.run, ''"
  })
  void aLineNamesTheSiteAndItsTestOrCaller(String methods, String via) throws IOException {
    assertThat(written(leak(methods)))
        .isEqualTo(
            "# 64 bytes in 2 blocks, at a.Codec.open(A.java:1)\n"
                + ("leak:site=a.Codec.open source=unsafe" + via + "\n\n"));
  }

  @Test
  void theFileAcceptsItsFindingsAndNoNewOne() throws IOException {
    Finding known = leak("a.Codec.open a.CodecTest.reads" + RUNNER);
    Finding inTest = leak("a.CodecTest.writes" + RUNNER);
    Finding newCaller = leak("a.Codec.open a.CodecTest.seeks" + RUNNER);
    Finding newSite = leak("a.Index.build a.CodecTest.writes" + RUNNER);
    Path file = Files.writeString(folder.resolve("known.supp"), written(known, inTest));

    assertThat(
            Suppressions.read(List.of(file))
                .applyTo(MadeUp.analysis(List.of(known, inTest, newCaller, newSite)))
                .findings())
        .containsExactly(newCaller, newSite);
  }

  @Test
  void aHotLineIsAcceptedWhoeverCallsIt() throws IOException {
    Finding hot = MadeUp.finding(Kind.LEAK, 2, 64, "a.Codec.open(A.java:1)\n" + Frames.NOT_TAKEN);

    assertThat(written(hot)).endsWith("\nleak:site=a.Codec.open source=unsafe\n\n");
  }

  private static Finding leak(String methods) {
    String stack =
        Stream.of(methods.split(" ")).map(m -> m + "(A.java:1)").collect(Collectors.joining("\n"));
    return MadeUp.finding(Kind.LEAK, 2, 64, stack);
  }

  private static String written(Finding... findings) throws IOException {
    var out = new StringWriter();
    new SuppressionsReport().write(MadeUp.analysis(List.of(findings)), out);
    return out.toString();
  }
}
