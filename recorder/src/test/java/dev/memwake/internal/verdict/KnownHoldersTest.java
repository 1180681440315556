package dev.memwake.internal.verdict;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.memwake.internal.verdict.KnownHolders.Kind;
import fixtures.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KnownHoldersTest {
  @TempDir Path folder;

  private static final class BufferPool {}

  private static final class ThreadPoolHolder {}

  @ParameterizedTest
  @CsvSource({
    "outputBufferPool, true",
    "FREE_LIST, true",
    "idle2, true",
    "spareHTTPBuffers, true",
    "spooledUploads, false",
    "freezer, false",
    "bridle, false",
    "pooledInUse, false",
    "checkedOutOfPool, false"
  })
  void onlyAWholeWordNamesAPool(String field, boolean isPool) {
    assertThat(KnownHolders.namesAPool(Service.class, field)).isEqualTo(isPool);
  }

  @Test
  void aPoolsClassNamesItsFieldsButForThoseThatItHasLent() {
    assertThat(KnownHolders.namesAPool(BufferPool.class, "buffers")).isTrue();
    assertThat(KnownHolders.namesAPool(BufferPool.class, "leases")).isFalse();
    assertThat(KnownHolders.namesAPool(ThreadPoolHolder.class, "buffers")).isFalse();
  }

  @Test
  void theUsersFileAddsToOursAndComesFirst() throws IOException {
    KnownHolders known =
        read(
            "\uFEFF# ours\r\nPool\tfixtures.Service.orders\r\n\r\nqueue Service  # the rest\r\npool Thread.threadLocals");

    assertThat(known.kindOf(Service.class, "orders")).isEqualTo(Kind.POOL);
    assertThat(known.kindOf(Service.class, "leaked")).isEqualTo(Kind.QUEUE);
    assertThat(known.kindOf(Thread.class, "threadLocals")).isEqualTo(Kind.POOL);
    assertThat(known.kindOf(ThreadPoolExecutor.class, "workQueue")).isEqualTo(Kind.QUEUE);
    assertThat(known.kindOf(String.class, "value")).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "cache a.B, must start with pool",
    "pool, must go on with",
    "pool a.B#c, must go on with"
  })
  void aBadLineIsRefusedWithItsNumber(String line, String complaint) {
    assertThatThrownBy(() -> read("\n" + line)).hasMessageContainingAll("line 2", complaint);
  }

  private KnownHolders read(String text) throws IOException {
    return new KnownHolders(Files.writeString(folder.resolve("holders"), text).toString());
  }
}
