package dev.memwake.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Await;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openqa.selenium.By;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.remote.RemoteWebDriver;

/**
 * A headless browser, which opens only local files. Selenium is handed a running driver, so it has
 * nothing to look for or to download.
 */
final class Browser implements AutoCloseable {
  private static final Pattern PORT =
      Pattern.compile("(?:successfully on port |Listening on \\S+:)(\\d+)\\D");

  private final Engine engine;
  private final Path log;
  private final Process service;
  private final RemoteWebDriver driver;
  private int complaintsSeen;

  Browser(Engine engine) throws IOException {
    this.engine = engine;
    log = Product.ROOT.resolve("tests/target").resolve(engine + ".log");
    service =
        new ProcessBuilder(engine.driver().orElseThrow().toString(), "--port=0")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await(() -> PORT.matcher(log()).find() || !service.isAlive());
      Matcher port = PORT.matcher(log());
      assertThat(port.find()).as(log()).isTrue();
      driver =
          new RemoteWebDriver(
              URI.create("http://127.0.0.1:" + port.group(1)).toURL(),
              new ImmutableCapabilities(engine.capabilities(engine.browser().orElseThrow())),
              false);
    } catch (RuntimeException | AssertionError e) {
      service.destroy();
      throw e;
    }
  }

  static void await(BooleanSupplier condition) {
    Await.until("the page", condition);
  }

  void open(Path page) {
    driver.get(page.toUri().toString());
    settle();
  }

  /** It goes in a frame, since Firefox's window cannot be as narrow as a phone. */
  void open(Path page, int width) throws IOException {
    String frame = "<!DOCTYPE html><iframe src='%s' width=%s height=700></iframe>";
    Path host = page.resolveSibling("narrow.html");
    driver.get(
        Files.writeString(host, frame.formatted(page.getFileName(), width)).toUri().toString());
    driver.switchTo().frame(0);
    settle();
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  /** Clicks the first element that has this text. */
  void click(String selector, String text) {
    Object element =
        run(
            """
            const found = [...document.querySelectorAll(arguments[0])]
              .find((e) => e.textContent.includes(arguments[1]));
            found?.scrollIntoView({ block: 'center' });
            return found;
            """,
            selector,
            text);
    assertThat(element).as("%s with %s", selector, text).isNotNull();
    ((WebElement) element).click();
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void pressIn(String selector, CharSequence... keys) {
    run("arguments[0].focus()", find(selector));
    press(keys);
  }

  /** Replaces what a search box holds. */
  void search(String section, String query) {
    WebElement box = find(section + " [type=search]");
    run("arguments[0].value = ''", box);
    box.sendKeys(query);
  }

  /** Of the elements that are on the page, and neither hidden nor in a closed card. */
  List<String> texts(String selector) {
    return list(
        """
        return [...document.querySelectorAll(arguments[0])]
          .filter((e) => e.checkVisibility())
          .map((e) => e.textContent)
        """,
        selector);
  }

  List<String> list(String script, Object... arguments) {
    return ((List<?>) run(script, arguments)).stream().map(String::valueOf).toList();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** Script errors, and in Chromium breaches of the page's policy, since the last call. */
  List<String> complaints() {
    if (engine == Engine.CHROMIUM) {
      return driver.manage().logs().get("browser").getAll().stream()
          .map(LogEntry::getMessage)
          .toList();
    }
    List<String> errors =
        log()
            .lines()
            .filter(line -> line.startsWith("JavaScript error: file:"))
            .skip(complaintsSeen)
            .toList();
    complaintsSeen += errors.size();
    return errors;
  }

  /** The charts draw themselves a frame after they learn their width. */
  void settle() {
    driver.executeAsyncScript(
        """
        const next = (step) => window.requestAnimationFrame(step);
        next(() => next(() => next(() => arguments[0]())));
        """);
  }

  @Override
  public void close() {
    try {
      driver.quit();
    } finally {
      service.destroy();
    }
  }

  private String log() {
    try {
      return Files.readString(log, StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
