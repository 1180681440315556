package dev.memwake.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;

/** The tests of the HTML report. Each runs in every browser, and the page must raise no error. */
@ParameterizedClass
@EnumSource(Engine.class)
@ExtendWith(PageTests.SharedBrowser.class)
@ResourceLock("browser")
abstract class PageTests {
  static final String SITES = "#sites tbody .expand .name";
  static final String CARDS = ".finding .what .name";
  static final String DETAIL = ".flame-detail";
  static final String MATCHED = ".flame-matched";

  @Parameter Engine engine;
  @TempDir Path folder;
  Browser browser;

  /** Starts each browser once for all the tests. JUnit closes it with the root's store. */
  static final class SharedBrowser implements BeforeEachCallback, AfterEachCallback {
    @Override
    public void beforeEach(ExtensionContext context) {
      var test = (PageTests) context.getRequiredTestInstance();
      Engine engine = test.engine;
      assumeTrue(
          engine.browser().isPresent() && engine.driver().isPresent(),
          "It needs " + engine.needs());
      test.browser =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.create(Browser.class))
              .getOrComputeIfAbsent(engine, SharedBrowser::start, Browser.class);
    }

    @Override
    public void afterEach(ExtensionContext context) {
      Browser browser = ((PageTests) context.getRequiredTestInstance()).browser;
      if (browser != null) {
        assertThat(browser.complaints()).isEmpty();
        assertThat(browser.list("return performance.getEntriesByType('resource').map(e => e.name)"))
            .isEmpty();
      }
    }

    private static Browser start(Engine engine) {
      try {
        return new Browser(engine);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  void tabTo(String selector) {
    for (int presses = 0; presses < 40 && browser.texts(selector + ":focus").isEmpty(); presses++) {
      browser.press(Keys.TAB);
    }
    assertThat(browser.texts(selector + ":focus")).hasSize(1);
  }

  void open(Object... arguments) {
    browser.open(page(arguments));
  }

  Path page(Object... arguments) {
    Path page = folder.resolve("report.html");
    Outcome outcome =
        Analyzer.run(Stream.concat(Stream.of("-o", page), Stream.of(arguments)).toArray());
    assertThat(outcome.status()).as(outcome.toString()).isNotEqualTo(2);
    return page;
  }

  Path record(Runnable events) throws IOException {
    return MadeUpRecording.write(Files.createTempFile(folder, "made-up", ".jfr"), events);
  }

  Path rules(String lines) throws IOException {
    return Files.writeString(folder.resolve("rules"), lines);
  }
}
