package dev.memwake.reports;

import static dev.memwake.reports.MadeUpRecording.leak;
import static dev.memwake.reports.TileRecordings.cLeak;
import static dev.memwake.reports.TileRecordings.corrupt;
import static dev.memwake.reports.TileRecordings.shelves;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.event.FindingEvent;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The filters and the flame graph's search find what the page shows, and show what they find. */
class PageSearchIT extends PageTests {
  @Test
  void theFlameGraphFindsALibrarysFramesAndTakesSeveralWords() {
    open(shelves());

    browser.search("#flame", "gzip");
    assertThat(browser.texts(MATCHED)).containsExactly("Matched 500 blocks of unknown size");
    assertThat(browser.texts(".box.match")).isNotEmpty().allMatch(box -> box.startsWith("GZIP"));
    browser.click(".choice label", "Sites first");
    assertThat(browser.texts(".box.match")).singleElement().asString().contains("Shelves.compress");

    browser.search("#flame", "drop  main");
    assertThat(browser.find(MATCHED).getText()).startsWith("Matched 16 bytes in 1 block");
    browser.search("#flame", "drop gzip");
    assertThat(browser.texts(MATCHED)).containsExactly("No stack that allocated matches");
    assertThat(browser.texts(".box.match")).isEmpty();
  }

  @Test
  void theFlameGraphTellsApartTheCFunctionsUnderOneLine() {
    open(cLeak());

    browser.search("#flame", "grab_scratch");
    assertThat(browser.texts(".box.match")).containsExactly("grab_scratch");
    browser.search("#flame", "make_table");
    assertThat(browser.find(MATCHED).getText()).endsWith("there is one under Live");
    browser.click(".choice label", "Live");
    assertThat(browser.find(MATCHED).getText()).startsWith("Matched 4,096 bytes in 1 block");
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
  void theFiltersReadWhatThePageItselfWritesButNotItsControls() throws IOException {
    open("--suppressions", rules("leak:Shelves.compress"), "--blocks", shelves());

    browser.search("#findings", "nothing lost");
    assertThat(browser.texts(CARDS)).containsExactly("Shelves.drop");
    browser.search("#findings", "copy");
    assertThat(browser.texts(CARDS)).isEmpty();

    browser.search("#sites", "lost unsafe");
    assertThat(browser.texts(SITES)).containsExactly("Shelves.drop");
    assertThat(browser.texts("#sites .holder p")).containsExactly("Nothing: it is lost.");
    browser.search("#sites", "excused");
    assertThat(browser.texts(SITES)).containsExactly("Shelves.compress");

    browser.search("#blocks", "drop leaked");
    assertThat(browser.texts("#blocks [data-title=Bytes]")).containsExactly("16");
  }

  @Test
  void aMatchInAFoldedFrameOfAFoldedPathIsShown() throws IOException {
    open(record(PageSearchIT::nineDeepPaths));
    assertThat(browser.texts(".finding .variant-head")).hasSize(3);

    browser.search("#findings", "caller8");
    assertThat(browser.texts(".finding .variant-head")).last().asString().startsWith("Path 8 of 9");
    assertThat(browser.texts(".finding li")).endsWith("…", "a.Caller8.run(Main.java:3)");
    browser.click(".finding .more", "5 left");
    assertThat(browser.texts(".finding .variant-head")).hasSize(7).doesNotHaveDuplicates();

    browser.search("#sites", "caller8");
    assertThat(browser.texts("#sites .details li")).contains("a.Caller8.run(Main.java:3)");
    browser.search("#sites", "C1.m");
    assertThat(browser.texts("#sites .details")).isEmpty();
  }

  private static void nineDeepPaths() {
    for (int path = 1; path <= 9; path++) {
      FindingEvent leak = leak(1, 100 - path);
      leak.finding = path;
      leak.allocatedAt +=
          "\na.Layer.pass(Layer.java:2)".repeat(12) + "\na.Caller" + path + ".run(Main.java:3)";
      leak.commit();
    }
  }
}
