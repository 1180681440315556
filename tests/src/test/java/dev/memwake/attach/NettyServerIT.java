package dev.memwake.attach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.attach.Conveyor;
import programs.attach.Shop;

@EnabledOnOs(OS.LINUX)
class NettyServerIT {
  /** A sampled leak detector would wrap some buffers, and so give them another path. */
  private static final String PLAIN = "-Dio.netty.leakDetection.level=disabled";

  private static final String BANNERS = "netty 50 " + Shop.BANNERS * Shop.BANNER_BYTES;

  @TempDir Path folder;

  /** All at once, since most of the time is spent waiting for the growth. */
  @Test
  void anAttachFindsTheGrowthAndTheOldCachesOnEveryJdk() throws Exception {
    List<Callable<Jdk>> runs = new ArrayList<>();
    for (Jdk jdk : Jdk.installed()) {
      String netty = runs.size() % 2 == 0 ? "netty-4.2/*" : "netty-4.1/*";
      runs.add(() -> check(jdk, netty));
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Jdk> run : threads.invokeAll(runs)) {
        run.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aBufferThatIsHandedOutAgainAsTheAttachFindsItIsNoLeak() throws IOException {
    List<String> command = Running.java(Jdk.newest(), Conveyor.class, List.of("netty-4.1/*"));
    try (var conveyor = new Running(folder, command)) {
      JsonReport report =
          Analyzer.json("--pid", conveyor.pid(), "--duration=1s", "--agent=sample=0");

      assertThat(report.findings()).isEmpty();
      assertThat(report.table("live", "state", "source"))
          .contains("live netty")
          .doesNotContain("leaked netty");
      conveyor.finish();
    }
  }

  @Test
  void aSecondAttachFindsTheOldBuffersAgainWhereTheAgentWasThereFromTheStart() throws IOException {
    List<String> command =
        Running.java(
            Jdk.newest(),
            Shop.class,
            List.of("netty-4.1/*"),
            "-javaagent:" + Product.RECORDER,
            PLAIN);
    try (var shop = new Running(folder, command)) {
      for (int attach = 0; attach < 2; attach++) {
        JsonReport report = Analyzer.json("--pid", shop.pid(), "--duration=1ms");
        assertThat(EarlierBlocksIT.heldBy(report, "Shop.BANNER_CACHE")).containsExactly(BANNERS);
      }
    }
  }

  private Jdk check(Jdk jdk, String netty) throws IOException {

    try (var shop = new Running(folder, Running.java(jdk, Shop.class, List.of(netty), PLAIN))) {
      JsonReport report = Analyzer.json("--pid", shop.pid(), "--duration", "6s");
      String about = jdk + " " + report.json();

      assertThat(report.status()).as(about).isEqualTo(1);
      assertThat(report.table("findings", "kind", "source", "site"))
          .as(about)
          .containsExactly("growth netty programs.attach.Shop$Checkout.channelRead0");
      assertThat(JsonReport.heldBy(report.rows("findings").get(0))).contains("Shop.RECEIPTS");
      assertThat(EarlierBlocksIT.heldBy(report, "Shop.IMAGE_CACHE"))
          .as(about)
          .containsExactly("direct-buffer 24 " + Shop.IMAGES * Shop.IMAGE_BYTES);
      assertThat(EarlierBlocksIT.heldBy(report, "Shop.BANNER_CACHE"))
          .as(about)
          .containsExactly(BANNERS);
      assertThat(shop.finish()).contains("\n0 failed\n").doesNotContain("memwake:", "Exception");
    }
    return jdk;
  }
}
