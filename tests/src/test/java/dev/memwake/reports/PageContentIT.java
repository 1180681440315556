package dev.memwake.reports;

import static dev.memwake.reports.MadeUpRecording.leak;
import static dev.memwake.reports.TileRecordings.corrupt;
import static dev.memwake.reports.TileRecordings.leaking;
import static dev.memwake.reports.TileRecordings.shelves;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.memwake.event.FindingEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** The page shows all that the analysis knows, to every reader and on every screen. */
class PageContentIT extends PageTests {
  private static final String CARDS = ".finding .what .name";

  @Test
  void cardsHaveTheHolderAndEachLeakingLine() {
    open(shelves());

    browser.search("#findings", "stock");
    assertThat(browser.texts(".lines li"))
        .satisfiesExactly(
            line -> assertThat(line).startsWith("6,000 bytes in 20 blocks from programs."),
            line -> assertThat(line).startsWith("2,000 bytes in 20 blocks from programs."));
    assertThat(browser.texts(".finding .holder li:first-child"))
        .isNotEmpty()
        .containsOnly("static programs.reports.Shelves.SHELF");
    browser.search("#findings", "Shelves.drop");
    assertThat(browser.texts(".finding .holder p")).containsExactly("Nothing: it is lost.");
  }

  @Test
  void sitesAreFoundByTheirHolderAndStayOpenWhenSorted() {
    open(shelves());

    browser.search("#sites", "Shelves.SHELF");
    assertThat(browser.texts(SITES)).containsExactly("Shelves.stock");
    assertThat(browser.texts("#sites .held"))
        .containsExactly("held by static programs.reports.Shelves.SHELF");
    assertThat(browser.find("#sites [data-title=State] [title]").getDomAttribute("title"))
        .startsWith("The program must release it");
    browser.click("#sites .expand", "stock");
    browser.click("#sites .sort", "Peak");
    assertThat(browser.texts("#sites .details .holder h4"))
        .containsExactly("leaked 8,000 bytes in 40 blocks, held by");
    assertThat(browser.texts("#sites .details .reason"))
        .singleElement()
        .asString()
        .matches("(?s)leaked\\s*8,000 bytes in 40 blocks: [A-Z].+\\.");
  }

  @Test
  void aSitesAgeIsThatOfMostOfItsBlocks() {
    open(shelves());

    Object blocks =
        browser.run(
            """
            const most = page.live.find((row) => row.site.endsWith('.stock'));
            page.live.unshift({ ...most, state: 'live', blocks: 1 });
            return allSites().find((site) => site.rows.includes(most)).aged.blocks;
            """);

    assertThat(blocks).isEqualTo(40L);
  }

  @Test
  void blocksOfUnknownSizeStayInSight() {
    open(shelves());

    assertThat(browser.texts(".tile").get(0)).contains("541 blocks, 500 of unknown size");
    browser.search("#flame", "Shelves.compress:");
    assertThat(browser.find(".flame-matched").getText()).endsWith("500 blocks of unknown size");
    assertThat(browser.find(".box.match").getRect().getWidth()).isGreaterThan(100);
  }

  @Test
  void aMatchTooNarrowToDrawCanBeSeenAndClicked() throws IOException {
    open(record(() -> List.of(leak(1, 1 << 30), leak(2, 1)).forEach(FindingEvent::commit)));

    browser.search("#flame", "C2.m:1");
    assertThat(browser.find(".box.match").getRect().getWidth()).isGreaterThan(10);
    browser.click(".box.match", "1 smaller frame");
    assertThat(browser.texts(".box.match")).containsExactly("C2.m:1");
  }

  @Test
  void aCardShowsWhoLastHandledABufferAndTheLibraryAboveItsSite() throws IOException {
    open(record(PageContentIT::handledLeak));

    assertThat(browser.texts(".stack h4 b")).containsExactly("last handled", "allocated");
    assertThat(browser.texts(".finding .stack:first-child .library .name"))
        .containsExactly("Codec.slice");
    assertThat(browser.texts(".finding .stack:first-child .site .name")).containsExactly("C1.m");
  }

  @Test
  void aPathWhoseHolderIsNotKnownSaysSo() throws IOException {
    open(
        record(
            () -> {
              FindingEvent held = leak(1, 900);
              held.heldBy = "static a.Cache.PAGES\nin a java.util.HashMap";
              held.commit();
              FindingEvent other = leak(1, 8);
              other.finding = 2;
              other.commit();
            }));

    assertThat(browser.texts(".finding .holder .name")).containsExactly("Cache.PAGES", "HashMap");
    assertThat(browser.texts(".finding .holder p")).containsExactly("Not known.");
  }

  @Test
  void aCopyHoldsTheWholeStack() throws IOException {
    open(record(PageContentIT::handledLeak));
    browser.run("navigator.clipboard.writeText = async (text) => { window.copied = text; }");

    tabTo(".copy");
    browser.press(Keys.ENTER);

    assertThat(browser.texts(".finding .stack:first-child li")).hasSize(9);
    assertThat((String) browser.run("return window.copied"))
        .startsWith("\tat org.lib.Codec.slice(Codec.java:5)\n")
        .hasLineCount(22);
  }

  @Test
  void theFilterReadsCallersThreadsAndEveryWord() {
    open(corrupt());

    browser.search("#findings", "thumbnail");
    assertThat(browser.texts(CARDS)).containsExactly("Tiles.decode");
    browser.search("#findings", "onerror zombie");
    assertThat(browser.texts(CARDS)).hasSize(1);
    browser.search("#findings", "thumbnail zombie");
    assertThat(browser.texts(CARDS)).isEmpty();
  }

  @Test
  void residentSizeIsOneProcessesPartByPart() throws IOException {
    Path small = record(() -> MadeUpRecording.process(1, 10, 10));
    Path large = record(() -> MadeUpRecording.process(2, 100, 900, 400));

    open(small, large);

    assertThat(browser.texts(".parts tbody tr"))
        .contains("Java heap100.0 MiB400.0 MiB", "malloc's free spaceunknownunknown");
    assertThat(browser.find(".resident-notes").getText())
        .contains("one of 2 processes", "What rose: Java heap by 300.0 MiB.");
    assertThat(browser.texts(".legend"))
        .last()
        .asString()
        .contains("highest near", "heap900.0 MiB");
  }

  @Test
  void theKeyboardZoomsTheChart() {
    open(leaking());
    double whole = secondsShown();

    tabTo(".chart");
    browser.press("+", "+");
    assertThat(secondsShown()).isCloseTo(whole / 4, within(whole / 100));
    browser.press(Keys.ESCAPE);
    assertThat(secondsShown()).isEqualTo(whole);
    browser.click("#timeline button", "Zoom in");
    assertThat(secondsShown()).isLessThan(whole);
    browser.click("#timeline button", "Reset zoom");
    assertThat(secondsShown()).isEqualTo(whole);
  }

  @Test
  void numbersSortAsNumbersAndRoundIntoTheNextUnit() throws IOException {
    Path rules = Files.writeString(folder.resolve("rules"), "\n".repeat(8) + "leak:x\nleak:y\n");
    Path before = record(() -> leak(9, 1).commit());
    Path now =
        record(() -> List.of(leak(1, 900), leak(2, 1_047_670)).forEach(FindingEvent::commit));

    open("--baseline", before, "--suppressions", rules, now);
    browser.click("#baseline .sort", "Now");
    browser.click("#suppressions .sort", "Line");

    assertThat(browser.texts("#baseline .name")).containsExactly("C2.m", "C1.m", "C9.m");
    assertThat(browser.texts("#suppressions code")).containsExactly("leak:x", "leak:y");
    assertThat(browser.texts(".figure").get(0)).isEqualTo("1.0 MiB");
  }

  @Test
  void aReloadKeepsTheTheme() {
    open(leaking());
    browser.click("#theme", "theme");
    String chosen = browser.find("html").getDomAttribute("data-theme");

    open(leaking());

    assertThat(browser.find("html").getDomAttribute("data-theme")).isEqualTo(chosen);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 760})
  void noColumnOrControlIsOffANarrowScreen(int width) {
    open("--baseline", leaking(), "--blocks", shelves());
    browser.setWidth(width);
    browser.search("#flame", "Shelves");
    browser.click(".box", "Shelves.stock");

    assertThat(browser.run("return innerWidth")).isEqualTo((long) width);
    assertThat(
            (List<?>)
                browser.run(
                    """
                    const bar = document.querySelector('.flame-bar').getBoundingClientRect();
                    return [...document.querySelectorAll('main :is(td, th, button, input)')]
                      .filter((e) => e.getBoundingClientRect().right > innerWidth
                        || (e.closest('.flame-bar') && e.getBoundingClientRect().bottom > bar.bottom))
                      .map((e) => e.textContent)
                    """))
        .isEmpty();
  }

  private static void handledLeak() {
    FindingEvent leak = leak(1, 8);
    leak.handledSite = leak.site;
    leak.handledAt =
        "org.lib.Codec.slice(Codec.java:5)\n"
            + leak.allocatedAt
            + "\na.Main.run(Main.java:2)".repeat(20);
    leak.allocatedAt = "org.lib.Loop.read(Loop.java:3)";
    leak.commit();
  }

  private static double secondsShown() {
    browser.settle();
    return ((Number) browser.run("return plots[0].scales.x.max - plots[0].scales.x.min"))
        .doubleValue();
  }

  private Path record(Runnable events) throws IOException {
    return MadeUpRecording.write(Files.createTempFile(folder, "made-up", ".jfr"), events);
  }
}
