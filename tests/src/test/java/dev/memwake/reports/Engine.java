package dev.memwake.reports;

import static java.util.Map.entry;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A browser on the PATH, and how to start it headless with all its own traffic turned off. */
enum Engine {
  CHROMIUM("chromedriver", "chromium", "chromium-browser", "google-chrome") {
    @Override
    Map<String, Object> capabilities(Path binary) {
      List<String> flags =
          new ArrayList<>(
              List.of(
                  "--headless",
                  "--window-size=1280,900",
                  "--disable-gpu",
                  "--disable-quic",
                  "--disable-background-networking",
                  "--disable-component-update",
                  "--disable-sync",
                  "--disable-dev-shm-usage"));
      if (System.getProperty("user.name").equals("root")) {
        flags.add("--no-sandbox"); // it does not start as root otherwise
      }
      return Map.of(
          "goog:chromeOptions", Map.of("binary", binary.toString(), "args", flags),
          "goog:loggingPrefs", Map.of("browser", "ALL"));
    }
  },

  FIREFOX("geckodriver", "firefox-esr", "firefox") {
    @Override
    Map<String, Object> capabilities(Path binary) {
      Map<String, Object> preferences =
          Map.ofEntries(
              entry("app.normandy.enabled", false),
              entry("app.shield.optoutstudies.enabled", false),
              entry("app.update.disabledForTesting", true),
              entry("browser.region.update.enabled", false),
              entry("browser.safebrowsing.downloads.enabled", false),
              entry("browser.safebrowsing.malware.enabled", false),
              entry("browser.safebrowsing.phishing.enabled", false),
              entry("datareporting.healthreport.uploadEnabled", false),
              entry("datareporting.policy.dataSubmissionEnabled", false),
              entry("datareporting.usage.uploadEnabled", false),
              entry("dom.push.connection.enabled", false),
              entry("extensions.systemAddon.update.enabled", false),
              entry("extensions.update.enabled", false),
              entry("media.gmp-manager.updateEnabled", false),
              entry("network.captive-portal-service.enabled", false),
              entry("network.connectivity-service.enabled", false),
              entry("network.dns.disabled", true),
              entry("nimbus.rollouts.enabled", false),
              entry("services.settings.server", "data:,#remote-settings-dummy/v1"),
              entry("toolkit.telemetry.enabled", false),
              // Its driver has no command for the console, so that goes to the driver's output.
              entry("devtools.console.stdout.content", true));
      return Map.of(
          "moz:firefoxOptions",
          Map.of(
              "binary", binary.toString(),
              "args", List.of("--headless", "--width", "1280", "--height", "900"),
              // A release build ignores services.settings.server without this.
              "env", Map.of("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1"),
              "prefs", preferences));
    }
  };

  private final String driver;
  private final String[] browsers;

  Engine(String driver, String... browsers) {
    this.driver = driver;
    this.browsers = browsers;
  }

  abstract Map<String, Object> capabilities(Path binary);

  Optional<Path> driver() {
    return onPath(driver);
  }

  Optional<Path> browser() {
    return onPath(browsers);
  }

  String needs() {
    return browsers[0] + " and " + driver + " on the PATH";
  }

  private static Optional<Path> onPath(String... names) {
    List<String> folders = List.of(System.getenv("PATH").split(File.pathSeparator));
    return Stream.of(names)
        .flatMap(name -> folders.stream().map(folder -> Path.of(folder, name)))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
