package dev.memwake.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import programs.netty.StaleViews;

class StaleViewsIT {
  @TempDir Path folder;

  /** The program also uses ten thousand views correctly, which must add nothing. */
  @OnEveryJdk
  void eachBulkUseOfAStaleViewIsCaughtAtItsLine(Jdk jdk) {
    Netty netty = jdk.equals(Jdk.newest()) ? Netty.V42 : Netty.V41;
    JsonReport report = netty.program(jdk, folder, StaleViews.class).agent().report("buggy");

    assertThat(report.table("findings", "source", "detectedSite", "cause", "offset", "blocks"))
        .map(row -> row.replace(StaleViews.class.getName() + ".", ""))
        .containsExactlyInAnyOrder(
            "netty toArray read 16 1",
            "netty fromArray write 16 1",
            "netty toBuffer read 16 1",
            "netty fromBuffer write 16 1",
            "netty write read 16 1",
            "netty gather read 16 1",
            "netty read write 16 1",
            "netty send read 16 1",
            "netty receive write 16 1",
            "direct-buffer toArray read 16 1",
            "direct-buffer write read 16 1");
    assertThat(report.rows("gaps")).isEmpty();
  }
}
