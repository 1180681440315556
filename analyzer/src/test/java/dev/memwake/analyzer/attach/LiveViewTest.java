package dev.memwake.analyzer.attach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.MadeUp;
import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.format.Frames;
import dev.memwake.format.State;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LiveViewTest {
  private static final String FRAME = "shop.Cart.add(Cart.java:7)";

  private final LiveView view = new LiveView(42);

  @Test
  void aRateIsThatOfTheLastTenSeconds() {
    frameAt(0, row(FRAME, 0));
    frameAt(10, row(FRAME, 500 << 20));
    frameAt(15, row(FRAME, 500 << 20));

    assertThat(frameAt(20, row(FRAME, 520 << 20)))
        .contains(" 520.0 MiB +2.0 MiB/s 20.0 s netty " + FRAME);
  }

  @Test
  void earlierBlocksThatTurnUpAreNoGrowth() {
    frameAt(0);

    assertThat(frameAt(1, row("", 2 << 20))).contains(" 2.0 MiB >20.0 s netty before the attach");
  }

  @Test
  void aNameFromTheTargetStaysText() {
    assertThat(String.join("", frameAt(1, row("shop.\033[2J.add(Cart.java:7)", 1))))
        .contains("shop.\\u001b[2J")
        .doesNotContain("\033");
  }

  private static LiveSite row(String frame, long bytes) {
    String site = frame.isEmpty() ? "before the attach" : Frames.method(frame);
    Trace allocated = new Trace("main", Stack.parse(frame, site));
    var share = new LiveSite.Share(allocated, Trace.NONE, null, new Amount(1, bytes));
    Duration age = Duration.ofSeconds(20);
    return new LiveSite(
        site,
        "netty",
        State.LIVE,
        "They are in use.",
        null,
        false,
        List.of(share),
        new Ages(1, age, age, age));
  }

  /** Its lines, with one space for each run of them. */
  private List<String> frameAt(int second, LiveSite... live) {
    Analysis none = MadeUp.analysis(List.of());
    Duration time = Duration.ofSeconds(second);
    var analysis =
        new Analysis(
            none.start(),
            time,
            none.runs(),
            List.of(),
            List.of(),
            List.of(),
            List.of(live),
            List.of(),
            none.peak(),
            none.timeline(),
            null,
            null,
            none.excused());
    return view.lines(time, analysis).stream().map(line -> line.replaceAll(" +", " ")).toList();
  }
}
