package dev.memwake.reports;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium from the PATH, which opens only local files. */
final class Browser implements AutoCloseable {
  private final ChromeDriverService service;
  private final RemoteWebDriver driver;

  private Browser(File chromium, File chromedriver) throws IOException {
    var options = new ChromeOptions().setBinary(chromium);
    options.addArguments(
        "--headless",
        "--window-size=1280,900",
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // it does not start as root otherwise
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL"));
    service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(chromedriver)
            .withTimeout(Duration.ofMinutes(2))
            .build();
    service.start();
    try {
      driver = new RemoteWebDriver(service.getUrl(), options, false);
    } catch (RuntimeException e) {
      service.stop();
      throw e;
    }
  }

  /** Skips the calling tests, and says so, if there is no browser. */
  static Browser start() throws IOException {
    Optional<File> chromium = onPath("chromium", "chromium-browser", "google-chrome");
    Optional<File> chromedriver = onPath("chromedriver");
    if (chromium.isEmpty() || chromedriver.isEmpty()) {
      String reason =
          "The browser tests are skipped: they need chromium and chromedriver on the PATH.";
      System.err.println(reason);
      abort(reason);
    }
    return new Browser(chromium.orElseThrow(), chromedriver.orElseThrow());
  }

  void open(Path page) {
    driver.get(page.toUri().toString());
    settle();
  }

  void setWidth(int pixels) {
    driver.manage().window().setSize(new Dimension(pixels, 900));
    settle();
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  /** Clicks the first element that has this text. */
  void click(String selector, String text) {
    WebElement element =
        driver.findElements(By.cssSelector(selector)).get(indexOf(texts(selector), text));
    run("arguments[0].scrollIntoView({block: 'center'})", element);
    element.click();
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** Replaces what a search box holds. */
  void search(String section, String query) {
    find(section + " [type=search]").sendKeys(Keys.chord(Keys.CONTROL, "a"), query);
  }

  List<String> texts(String selector) {
    Object texts =
        run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector);
    return ((List<?>) texts).stream().map(String::valueOf).toList();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** Script errors and breaches of the page's policy since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get("browser").getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** The charts draw themselves a frame after they learn their width. */
  void settle() {
    driver.executeAsyncScript(
        "const next = requestAnimationFrame; next(() => next(() => next(() => arguments[0]())))");
  }

  @Override
  public void close() {
    try {
      driver.quit();
    } finally {
      service.stop();
    }
  }

  private static int indexOf(List<String> texts, String part) {
    return texts.indexOf(
        texts.stream().filter(text -> text.contains(part)).findFirst().orElseThrow());
  }

  private static Optional<File> onPath(String... names) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .flatMap(folder -> Stream.of(names).map(name -> Path.of(folder, name)))
        .filter(Files::isExecutable)
        .map(Path::toFile)
        .findFirst();
  }
}
