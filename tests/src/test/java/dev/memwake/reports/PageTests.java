package dev.memwake.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.openqa.selenium.Keys;

/** What the tests of the HTML report share: a browser, and the check that the page ran cleanly. */
@ResourceLock("browser") // the subclasses would otherwise replace each other's
abstract class PageTests {
  static final String SITES = "#sites tbody .expand .name";
  static final String DETAIL = ".flame-detail";

  static Browser browser;

  @TempDir Path folder;

  @BeforeAll
  static void startBrowser() throws IOException {
    browser = Browser.start();
  }

  @AfterAll
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void pageRanWithoutAnErrorAndLoadedNothing() {
    assertThat(browser.complaints()).isEmpty();
    assertThat(browser.run("return performance.getEntriesByType('resource').length")).isEqualTo(0L);
  }

  static void tabTo(String selector) {
    for (int presses = 0; presses < 40 && browser.texts(selector + ":focus").isEmpty(); presses++) {
      browser.press(Keys.TAB);
    }
    assertThat(browser.texts(selector + ":focus")).hasSize(1);
  }

  void open(Object... arguments) {
    Path page = folder.resolve("report.html");
    browser.setWidth(1280);
    Analyzer.run(Stream.concat(Stream.of("-o", page), Stream.of(arguments)).toArray());
    browser.open(page);
  }
}
