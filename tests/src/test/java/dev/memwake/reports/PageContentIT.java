package dev.memwake.reports;

import static dev.memwake.reports.MadeUpRecording.leak;
import static dev.memwake.reports.TileRecordings.cLeak;
import static dev.memwake.reports.TileRecordings.clean;
import static dev.memwake.reports.TileRecordings.crashed;
import static dev.memwake.reports.TileRecordings.leaking;
import static dev.memwake.reports.TileRecordings.racks;
import static dev.memwake.reports.TileRecordings.shelves;
import static org.assertj.core.api.Assertions.assertThat;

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
  @Test
  void cardsHaveTheHolderAndEachLeakingLine() {
    open(shelves());

    browser.search("#findings", "Shelves.stock");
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
    assertThat(browser.texts("#sites .why")).singleElement().asString().matches("[A-Z].+\\.");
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
  void aSitesAgeAndReasonAreThoseOfMostOfItsBlocks() throws IOException {
    Path page = page(shelves());
    String another =
        """
        {"site": "programs.reports.Shelves.stock", "source": "unsafe", "state": "live", "reason": "",
         "blocks": 1, "bytes": 1, "heldBy": null, "stacks": [], "ages": {"medianSeconds": 7200}},
        """;
    Files.writeString(page, Files.readString(page).replace("\"live\":[", "\"live\":[" + another));
    browser.open(page);

    browser.search("#sites", "stock");
    assertThat(browser.texts("#sites [data-title=State] .badge")).containsExactly("live", "leaked");
    assertThat(browser.texts("#sites [data-title='Median age'] small")).containsExactly("leaked");
    assertThat(browser.find("#sites .why").getText()).startsWith("leaked: ");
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
  void aCopyHoldsTheWholeStackAndItsButtonResets() throws IOException {
    open(record(PageContentIT::handledLeak));
    browser.run(
        """
        navigator.clipboard.writeText = async (text) => { window.copied = text; };
        window.setTimeout = (action) => { window.later = action; };
        """);

    tabTo(".copy");
    browser.press(Keys.ENTER);

    assertThat(browser.texts(".finding .stack:first-child li")).hasSize(9);
    assertThat((String) browser.run("return window.copied"))
        .startsWith("\tat org.lib.Codec.slice(Codec.java:5)\n")
        .hasLineCount(22);
    assertThat(browser.texts(".copy")).containsExactly("Copied", "Copy");
    browser.run("window.later()");
    assertThat(browser.texts(".copy")).containsOnly("Copy");
  }

  @Test
  void numbersSortAsNumbersAndRoundIntoTheNextUnit() throws IOException {
    Path rules = rules("\n".repeat(8) + "leak:x\nleak:y\n");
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

  @Test
  void aCLeakShowsItsCFunctionFirst() {
    open(cLeak());

    assertThat(browser.texts(".finding .stack:not(.holder) li"))
        .startsWith("grab_scratch(libtest.so)")
        .contains("…");
    assertThat(browser.texts(".finding .site .name")).containsExactly("Codec.convert");
    browser.click(".finding .link", "Show all");
    assertThat(browser.texts(".finding li")).doesNotContain("…");
  }

  @Test
  void anExcusedLeakDoesNotLookLikeOneThatFails() throws IOException {
    open("--baseline", leaking(), "--blocks", leaking());

    assertThat(browser.texts(".tile:first-child dd"))
        .containsExactly("0 B", "0 blocks", "3.1 KiB excused");
    assertThat(browser.texts(".alarming, .badge.bad")).isEmpty();
    assertThat(browser.texts("#sites .badge")).containsExactly("excused");
    assertThat(browser.texts("#blocks .badge")).hasSize(5).containsOnly("excused");
    assertThat(browser.find(DETAIL).getText()).contains("3,200 bytes").endsWith("excused");
    browser.click(".choice label", "Leaked");
    assertThat(browser.texts(".box")).isEmpty();
  }

  @Test
  void aSuppressionTakesOnlyItsOwnStacksOutOfTheLeak() throws IOException {
    open("--suppressions", rules("leak:Tiles.thumbnail"), leaking());

    assertThat(browser.texts(".alarming dd"))
        .containsExactly("2.9 KiB", "3 blocks", "200 B excused");
    assertThat(browser.texts("#sites .badge")).containsExactly("leaked", "excused");
    assertThat(browser.texts("#sites [data-title=Excused]")).startsWith("200 B2 blocks");
    assertThat(browser.texts(".box"))
        .anyMatch(box -> box.contains("render"))
        .noneMatch(box -> box.contains("thumbnail"));
    browser.click(".choice label", "Excused");
    assertThat(browser.texts(".box"))
        .anyMatch(box -> box.contains("thumbnail"))
        .noneMatch(box -> box.contains("render"));
  }

  @Test
  void aHolderThatIsSuppressedIsToldFromOneThatIsNot() throws IOException {
    open("--suppressions", rules("leak:Racks.RETURNS"), racks());

    browser.click("#sites .expand", "fill");
    assertThat(browser.texts("#sites .holder h4 b, #sites .holder li:first-child .name"))
        .containsExactly("leaked", "Racks.ORDERS", "excused", "Racks.RETURNS");
    assertThat(browser.texts(".alarming dd"))
        .containsExactly("15.6 KiB", "40 blocks", "7.8 KiB excused");
  }

  @Test
  void whatACrashLeftUnjudgedIsNotZero() {
    open(crashed());
    assertThat(browser.texts(".tile:first-child dd")).containsExactly("Not judged", "crashed");
    browser.click(".choice label", "Leaked");
    assertThat(browser.texts(".flame .empty")).containsExactly("Leaks were not judged.");

    open(crashed(), clean());
    assertThat(browser.texts(".tile:first-child dd"))
        .contains("0 B", "1 run not judged to the end");
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 760})
  void nothingIsCutOffOnANarrowScreen(int width) throws IOException {
    String site = "com.acme.shop.imaging.thumbnail.ThumbnailRenderer.renderWithProgressiveEncoding";
    FindingEvent leak = leak(1, 1_234_567);
    leak.site = site;
    leak.allocatedAt = site + "(ThumbnailRenderer.java:147)";
    Path longNames = record(leak::commit);
    Path rules = rules("leak:Shelves.drop");
    browser.open(
        page("--baseline", leaking(), "--suppressions", rules, "--blocks", shelves(), longNames),
        width);

    browser.search("#flame", "ThumbnailRenderer");
    browser.click(".box", "ThumbnailRenderer.render");

    assertThat(browser.run("return innerWidth")).isEqualTo((long) width);
    assertThat(browser.texts("nav a")).hasSize(7);
    assertThat(browser.texts(DETAIL + " > span"))
        .singleElement()
        .asString()
        .startsWith("1,234,567 bytes");
    assertThat(
            browser.list(
                """
                const isCut = (e) => {
                  const box = e.getBoundingClientRect();
                  for (let around = e.parentElement; around; around = around.parentElement) {
                    const room = around.getBoundingClientRect();
                    const spills = box.right > room.right + 1 || box.bottom > room.bottom + 1;
                    if (spills && getComputedStyle(around).overflow !== 'visible') return true;
                  }
                  return box.right > innerWidth;
                };
                return [...document.querySelectorAll('nav a, .flame-bar *, dd, td, th, button, input')]
                  .filter(isCut)
                  .map((e) => e.textContent);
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
}
