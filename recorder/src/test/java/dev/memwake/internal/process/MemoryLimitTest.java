package dev.memwake.internal.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.internal.process.MemoryLimit.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryLimitTest {
  private static final String V2 = "35 24 0:30 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw\n";
  private static final long RESIDENT = 300 << 10;

  @TempDir Path root;

  @BeforeEach
  void process() throws IOException {
    write("proc/self/status", "Name:\tjava\nVmHWM:\t 999 kB\nVmRSS:\t     300 kB\n");
  }

  @Test
  void aContainerOfV2CountsWhatTheKernelCannotDrop() throws IOException {
    write("proc/self/cgroup", "0::/\n");
    write("proc/self/mountinfo", "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + V2);
    write("sys/fs/cgroup/memory.max", "1000\n");
    write("sys/fs/cgroup/memory.stat", "inactive_anon 7\nanon 500\nfile 400\nshmem 20\n");
    MemoryLimit limit = new MemoryLimit(0, root);
    assertThat(limit.now()).isEqualTo(new Usage(520, 1000));

    write("sys/fs/cgroup/memory.max", "2000\n");
    assertThat(limit.now().spare()).isEqualTo(1480);
    assertThat(new MemoryLimit(1 << 20, root).now()).isEqualTo(new Usage(RESIDENT, 1 << 20));
  }

  @Test
  void theTightestGroupAboveTheProcessCounts() throws IOException {
    write("proc/self/cgroup", "0::/pods/a/app\n");
    write("proc/self/mountinfo", V2);
    write("sys/fs/cgroup/pods/a/app/memory.max", "max\n");
    write("sys/fs/cgroup/pods/a/memory.max", "1000\n");
    write("sys/fs/cgroup/pods/a/memory.stat", "anon 900\n");
    write("sys/fs/cgroup/pods/memory.max", "5000\n");

    assertThat(new MemoryLimit(0, root).now()).isEqualTo(new Usage(900, 1000));
  }

  @Test
  void aContainerOfV1SeesItsOwnGroupAtTheTopOfTheMount() throws IOException {
    write("proc/self/cgroup", "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n0::/\n");
    write(
        "proc/self/mountinfo",
        "40 30 0:31 /docker/1f /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
            + "41 30 0:32 /docker/1f /sys/fs/cgroup/my\\040memory ro - cgroup cgroup rw,memory\n");
    write("sys/fs/cgroup/my memory/memory.limit_in_bytes", "4096\n");
    write("sys/fs/cgroup/my memory/memory.stat", "rss 1\ntotal_rss 1024\ntotal_rss_huge 9\n");
    assertThat(new MemoryLimit(0, root).now()).isEqualTo(new Usage(1024, 4096));

    write("sys/fs/cgroup/my memory/memory.limit_in_bytes", "9223372036854771712\n");
    assertThat(new MemoryLimit(0, root).now()).isEqualTo(new Usage(RESIDENT, 0));
  }

  @Test
  void withNoFilesNothingIsKnownAndNothingIsRefused() {
    Usage usage = new MemoryLimit(0, root.resolve("elsewhere")).now();

    assertThat(usage).isEqualTo(new Usage(0, 0));
    assertThat(usage.spare()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void anAbortThatSomeoneHandlesOrIgnoresIsLeftAlone() {
    String status = "SigIgn:\t00000000000000%s\nSigCgt:\t2000000181005c%s\n";

    assertThat(AbortSignal.isUnclaimed(status.formatted("00", "cf"))).isTrue();
    assertThat(AbortSignal.isUnclaimed(status.formatted("00", "ef"))).isFalse();
    assertThat(AbortSignal.isUnclaimed(status.formatted("20", "cf"))).isFalse();
    assertThat(AbortSignal.isUnclaimed("")).isFalse();
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
  }
}
