package dev.memwake.reports;

import static dev.memwake.reports.TileRecordings.crashed;
import static dev.memwake.reports.TileRecordings.filling;
import static dev.memwake.reports.TileRecordings.killed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonObject;
import dev.memwake.testing.Analyzer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.Rectangle;

/** The charts draw what was measured, and only that. */
class PageChartsIT extends PageTests {
  private static final String RESIDENT = "figure:last-of-type ";
  private static final Pattern DECIMAL = Pattern.compile("\\d+\\.\\d+");

  @Test
  void residentSizeIsOneProcessesInAllAndPartByPart() throws IOException {
    Path small = record(() -> MadeUpRecording.process(1, 10, 10));
    Path large = record(() -> MadeUpRecording.process(2, 100, 900, 400));
    Path later = record(() -> MadeUpRecording.process(3, 10, 10));

    open(small, large, later);

    assertThat(browser.texts(".tile:last-child dd"))
        .containsExactly("500.0 MiB", "1000.0 MiB at most", "one of 3 processes");
    assertThat(browser.texts(".parts tbody tr"))
        .contains(
            "Java heap100.0 MiB400.0 MiB",
            "malloc's free spaceunknownunknown",
            "in all200.0 MiB500.0 MiB");
    assertThat(browser.find(".resident-notes").getText())
        .contains("one of 3 processes", "What rose: Java heap by 300.0 MiB.");
    assertThat(legend()).contains("in all1000.0 MiB", "Java heap900.0 MiB");

    assertThat(browser.texts(RESIDENT + ".blank")).containsExactly("not recorded", "not recorded");
    for (Keys end : List.of(Keys.HOME, Keys.END)) {
      browser.pressIn(RESIDENT + ".chart", end);
      assertThat(browser.texts(RESIDENT + ".legend b")).containsOnly("unknown");
    }
  }

  @Test
  void aPartIsUnknownUntilItIsMeasured() throws IOException {
    open(
        record(
            () -> {
              MadeUpRecording.process(1, 100, 100);
              var sample = MadeUpRecording.sample(1, 200);
              sample.mallocFree = 5 << 20;
              sample.commit();
            }));

    assertThat(legend()).contains("malloc's free space5.0 MiB");
    browser.pressIn(RESIDENT + ".chart", Keys.HOME);
    assertThat(legend()).contains("malloc's free spaceunknown", "Java heap100.0 MiB");
  }

  @Test
  void handlesOfUnknownSizeHaveACurveAndAGrowthItsOnset() {
    open(filling());

    assertThat(browser.texts("figure h3"))
        .containsExactly("Live bytes", "Live blocks of unknown size", "Resident size");
    assertThat(browser.texts("figure:nth-of-type(2) .legend > span"))
        .anyMatch(entry -> entry.matches("zlib\\d{3}"));

    double began =
        Analyzer.json(filling()).rows("findings").stream()
            .filter(finding -> finding.get("source").getAsString().equals("direct-buffer"))
            .map(finding -> (JsonObject) finding.get("growth"))
            .findAny()
            .orElseThrow()
            .get("beganSeconds")
            .getAsDouble();
    assertThat(browser.texts("figure:first-of-type .onset"))
        .containsExactly("growth began: Filling.cache");
    assertThat(browser.texts(".growth-facts"))
        .isNotEmpty()
        .allMatch(text -> text.startsWith("It began"));
    Rectangle plot = browser.find(".u-over").getRect();
    double share = (browser.find(".onset").getRect().x - plot.x) / (double) plot.width;
    assertThat(share).isCloseTo(began / secondsShown(), within(0.01));
  }

  @Test
  void aKillAndItsLimitAreMarked() {
    open(killed());

    assertThat(browser.texts(RESIDENT + ".death"))
        .singleElement()
        .asString()
        .matches("killed, last at \\d+% of the limit");
    assertThat(browser.texts(".limit")).containsExactly("limit 256.0 MiB");
    assertThat(browser.texts(".tile dd")).contains("Not judged", "its limit was 256.0 MiB");
    Rectangle plot = browser.find(RESIDENT + ".u-over").getRect();
    assertThat(browser.find(".limit").getRect().y).isBetween(plot.y, plot.y + plot.height / 2);
    assertThat(browser.find(RESIDENT + ".death").getRect().width).isCloseTo(plot.width, within(2));
  }

  @Test
  void aLimitIsNotDrawnOverAnotherProcess() throws IOException {
    open(killed(), crashed(), record(() -> MadeUpRecording.process(1, 500, 500)));

    assertThat(browser.texts("figure:first-of-type .death")).hasSize(2).contains("crashed");
    assertThat(browser.texts(RESIDENT + ":is(.death, .limit)")).isEmpty();
  }

  @Test
  void noTwoBandsLookAlikeInEitherTheme() {
    open(filling());

    for (int theme = 0; theme < 2; theme++) {
      browser.click("#theme", "theme");
      assertThat(
              browser.list(
                  """
                  const keys = [...document.querySelectorAll('.parts .source')].map((e) => ({
                    name: e.textContent,
                    rgb: getComputedStyle(e, '::before').backgroundColor.match(/\\d+/g),
                  }));
                  const distance = (a, b) => Math.hypot(...a.rgb.map((value, i) => value - b.rgb[i]));
                  return keys.flatMap((a, i) => keys.slice(0, i)
                    .filter((b) => distance(a, b) < 70)
                    .map((b) => `${a.name} and ${b.name}`));
                  """))
          .isEmpty();
    }
    assertThat(browser.texts(".parts .source")).hasSizeGreaterThanOrEqualTo(8);
  }

  @Test
  void theKeyboardZoomsTheChart() {
    open(filling());
    double whole = secondsShown();

    browser.pressIn(".chart", "+", "+");
    assertThat(secondsShown()).isCloseTo(whole / 4, within(whole / 100));
    browser.press(Keys.ESCAPE);
    assertThat(secondsShown()).isEqualTo(whole);
    browser.click("#timeline button", "Zoom in");
    assertThat(secondsShown()).isLessThan(whole);
    browser.click("#timeline button", "Reset zoom");
    assertThat(secondsShown()).isEqualTo(whole);
  }

  private List<String> legend() {
    return browser.texts(RESIDENT + ".legend > span");
  }

  private double secondsShown() {
    browser.settle();
    double[] ends =
        DECIMAL
            .matcher(String.valueOf(browser.find(".chart").getDomAttribute("aria-label")))
            .results()
            .mapToDouble(number -> Double.parseDouble(number.group()))
            .toArray();
    return ends[1] - ends[0];
  }
}
