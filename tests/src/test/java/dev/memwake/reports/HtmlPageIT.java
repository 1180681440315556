package dev.memwake.reports;

import static dev.memwake.reports.TileRecordings.clean;
import static dev.memwake.reports.TileRecordings.corrupt;
import static dev.memwake.reports.TileRecordings.leaking;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Drives the HTML report as a reader would. */
class HtmlPageIT extends PageTests {
  @Test
  void verdictAndGapsComeFirst() throws IOException {
    open(clean());
    assertThat(browser.texts("main > :first-child .clean h1")).containsExactly("No findings.");
    assertThat(browser.texts("#findings, .gaps")).isEmpty();

    Path cut = Files.copy(clean(), folder.resolve("<b>cut.jfr"));
    Files.write(cut, Arrays.copyOf(Files.readAllBytes(leaking()), 5000), APPEND);
    open(cut);
    assertThat(browser.find(".inconclusive h1").getText()).contains("gaps that could hide one");
    assertThat(browser.find("main > :first-child .gaps").getText()).contains("<b>cut.jfr is cut");
  }

  @Test
  void findingsShowTheirStacksSideBySideAndTheDamagedBytes() {
    open(corrupt());

    assertThat(browser.texts(".finding summary .badge"))
        .containsExactly("overflow", "double-free", "zombie-call", "leak");
    assertThat(browser.texts(".dump .byte.guard")).isNotEmpty().containsOnly("ef");
    assertThat(browser.texts(".dump .byte.damaged")).containsExactly("??");
    assertThat(browser.find(".memory").getText()).contains("contents=on");
    assertThat(browser.texts(".finding:nth-child(2) .stack h4 b"))
        .containsExactly("freed again", "first freed", "allocated");
    assertThat(browser.find(".finding:nth-child(2) .stack:last-child").getRect().getY())
        .isEqualTo(browser.find(".finding:nth-child(2) .stack").getRect().getY());
  }

  @Test
  void namesStayTextAndThePolicyStopsAnyOtherScript() {
    open(corrupt());

    assertThat(browser.find(".stack h4").getText())
        .contains("</script><img src=x onerror=alert(1)>{{data}}\\u001b[2J\\u202e");
    assertThat(browser.texts("img")).isEmpty();

    browser.run(
        """
        const script = Object.assign(document.createElement('script'), { text: 'document.title = 1' });
        document.addEventListener('securitypolicyviolation', () => document.body.id = 'refused');
        document.head.append(script);
        """);
    Browser.await(() -> !browser.texts("#refused").isEmpty());
    assertThat(browser.run("return document.title")).isNotEqualTo("1");
    assertThat(browser.complaints())
        .allMatch(line -> line.matches("(?s).*Content.Security.Policy.*"));
    assertThat(browser.find("meta[http-equiv]").getDomAttribute("content"))
        .startsWith("default-src 'none';");
  }

  /** The other tests count on hearing of one. */
  @Test
  void anErrorInAScriptIsNoticed() {
    open(leaking());

    browser.run("window.frameLabel = null; document.querySelector('.box').click()");

    Browser.await(() -> browser.complaints().stream().anyMatch(line -> line.contains("TypeError")));
  }

  @Test
  void flameGraphSwitchesZoomsAndSearches() {
    open(leaking());
    assertThat(browser.find(DETAIL).getText()).contains("3,200 bytes in 5 blocks");

    browser.click(".choice label", "Peak");
    assertThat(browser.find(DETAIL).getText()).contains("50,000 bytes in 1 block");

    browser.click(".choice label", "Allocated");
    browser.find("#flame [type=search]").sendKeys("DECODE");
    assertThat(browser.find(".flame-matched").getText()).contains("3,200 bytes in 5 blocks, 6.0%");

    browser.click(".box", "Tiles.render");
    assertThat(browser.texts(".box")).noneMatch(box -> box.contains("warmUp"));
    assertThat(browser.texts(".box.match")).singleElement().asString().startsWith("Tiles.decode:");

    browser.click("#flame button", "Reset zoom");
    assertThat(browser.texts(".box")).anyMatch(box -> box.contains("warmUp"));
  }

  @Test
  void sitesSortFilterAndOpen() {
    open(corrupt());
    assertThat(browser.texts(SITES)).startsWith("Tiles.decode").hasSize(4);

    browser.click("#sites .sort", "Allocated");
    assertThat(browser.texts(SITES))
        .containsExactly("Tiles.warmUp", "Tiles.decode", "Tiles.label", "Tiles.misuse");
    browser.click("#sites .sort", "Allocated");
    assertThat(browser.texts(SITES)).startsWith("Tiles.misuse");

    browser.find("#sites [type=search]").sendKeys("leaked tiles");
    browser.click("#sites .expand", "decode");
    assertThat(browser.texts(SITES)).containsExactly("Tiles.decode");
    assertThat(browser.texts("#sites .stack:not(.holder) h4"))
        .satisfiesExactly(
            stack -> assertThat(stack).startsWith("leaked 4,000 bytes in 4 blocks"),
            stack -> assertThat(stack).startsWith("leaked 200 bytes in 2 blocks"));
  }

  @Test
  void keyboardReachesTheThemeTheTimelineAndTheFlameGraph() {
    open(leaking());
    String background = browser.find("body").getCssValue("background-color");

    tabTo("#theme");
    browser.press(Keys.ENTER);
    assertThat(browser.find("body").getCssValue("background-color")).isNotEqualTo(background);

    assertThat(browser.texts(".legend").get(0)).matches("highest near .*allocator48.8 KiB");
    tabTo(".chart");
    browser.press(Keys.HOME);
    assertThat(browser.texts(".legend").get(0)).startsWith("near 0 ms");

    tabTo(".flame");
    browser.press(Keys.DOWN, Keys.RIGHT, Keys.DOWN, Keys.ENTER);
    assertThat(browser.find(DETAIL).getText()).contains("Tiles.thumbnail", "200 bytes in 2 blocks");
    assertThat(browser.texts(".box")).noneMatch(box -> box.contains("render"));
    browser.press(Keys.ESCAPE);
    assertThat(browser.texts(".box")).anyMatch(box -> box.contains("render"));
  }

  @Test
  void baselineSuppressionsAndBlocksHaveTables() throws IOException {
    Path rules = rules("zombie-call:*\nleak:<nothing>");
    open("--baseline", leaking(), "--suppressions", rules, "--blocks", corrupt());

    assertThat(browser.texts("#baseline .badge")).containsExactly("new", "new", "larger");
    assertThat(browser.texts(".finding summary .warn")).containsExactly("new", "new", "larger");
    assertThat(browser.texts("#suppressions tbody tr"))
        .satisfiesExactly(
            row -> assertThat(row).contains("zombie-call:*", "1 block"),
            row -> assertThat(row).contains("leak:<nothing>", "unused"));
    assertThat(browser.texts("#blocks tbody tr")).hasSize(6);
  }

  @Test
  void tenThousandSitesMakeASmallPageThatStillFindsEach() throws IOException {
    Path file =
        MadeUpRecording.write(
            folder.resolve("many.jfr"),
            () ->
                IntStream.rangeClosed(1, 10_000)
                    .forEach(i -> MadeUpRecording.leak(i, 100).commit()));
    open(file);

    assertThat((Long) browser.run("return document.querySelectorAll('*').length")).isLessThan(3000);
    browser.click("#sites .more", "9,975 left");
    assertThat(browser.texts(SITES)).hasSize(50);
    browser.find("#sites [type=search]").sendKeys("C9876");
    assertThat(browser.texts(SITES)).containsExactly("C9876.m");
    browser.find("#flame [type=search]").sendKeys("C9876");
    browser.click(".box.match", "10,000 smaller frames");
    assertThat(browser.texts(".box")).contains("C9876.m:1");
  }
}
