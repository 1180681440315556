package dev.memwake.internal.process;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.internal.process.Mapping.Use;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads what Linux and the JVM write. */
class MeasuresTest {
  @Test
  void theCategoriesOfNativeMemoryTrackingAreThoseOfItsSummary() {
    String summary =
        """
        Total: reserved=900KB, committed=90KB
        -                 Java Heap (reserved=800KB, committed=64KB)
                                    (mmap: reserved=800KB, committed=64KB)
        -        Shared class space (reserved=16KB, committed=2KB, readonly=0KB)
        """;

    assertThat(NativeMemoryTracking.categoriesIn(summary))
        .isEqualTo("Java Heap=65536\nShared class space=2048");
    assertThat(NativeMemoryTracking.categoriesIn("Native memory tracking is not enabled"))
        .isEmpty();
  }

  @Test
  void eachMappingCountsUnderItsUse() throws IOException {
    String smaps =
        mapping("c0000000-c1000000 rw-p", "", 1000)
            + mapping("40000000000-40001000000 rw-s", "/memfd:java_heap (deleted)", 200)
            // Two of glibc's arenas, of which the first is nearly full.
            + mapping("7f0000000000-7f0003fff000 rw-p", "", 60_000)
            + mapping("7f0003fff000-7f0004000000 ---p", "", 0)
            + mapping("7f0004000000-7f0004100000 rw-p", "", 1000)
            + mapping("7f1000000000-7f1000004000 ---p", "", 0)
            + mapping("7f1000004000-7f1000100000 rw-p", "", 80)
            + mapping("7f1000100000-7f1000200000 r--p", "/opt/" + "long/".repeat(99) + "a.so", 30)
            + mapping("7ffc00000000-7ffc00021000 rw-p", "[stack]", 8)
            + mapping("ffffffffff600000-ffffffffff601000 --xp", "[vsyscall]", 0);

    ResidentSizes sizes = new ResidentSizes();
    parse(smaps, new Mappings.Range(0xc0000000L, 0x100000000L)).forEach(sizes);

    assertThat(Stream.of(Use.values()).map(use -> sizes.of(use) >> 10))
        .containsExactly(1200L, 88L, 30L, 61_000L);
    assertThat(sizes.untouched()).isEqualTo(5556 << 10);
    assertThat(sizes.mappings()).isEqualTo(10);
  }

  @Test
  void aMappingHasItsWholePathAndItsSwappedBytes() throws IOException {
    String path = "/opt/" + "a b/".repeat(99) + "z.so (deleted)";
    String smaps = mapping("1000-9000 rw-p", path, 4) + "Swap: 8 kB\nSwapPss: 2 kB\n";

    assertThat(parse(smaps + "9000-a000 r--p 00000000 00:00 0\n", Mappings.Range.NONE))
        .containsExactly(
            new Mapping(0x1000, 0x9000, "rw-p", path, 4 << 10, 8 << 10, Use.FILE),
            new Mapping(0x9000, 0xa000, "r--p", "", 0, 0, Use.OTHER));
  }

  @Test
  void aMappingThatGrewWhileItWasReadCountsOnce() throws IOException {
    String smaps =
        mapping("100000-200000 rw-p", "", 1024) + mapping("100000-300000 rw-p", "", 2048);

    ResidentSizes sizes = new ResidentSizes();
    parse(smaps, Mappings.Range.NONE).forEach(sizes);

    assertThat(sizes.total()).isEqualTo(2 << 20);
    assertThat(sizes.untouched()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "garbage-first heap total 10K, used 2K [0x1000, 0x9000)\n Metaspace used 5K",
        "def new total 9K [0x1000, 0x2000, 0x3000)\ntenured total 9K [0x3000, 0x4000, 0x9000)",
        "PSYoungGen [0x6000,0x7000,0x9000)\nParOldGen [0x1000,0x2000,0x6000)",
        "Reserved region:\n - [0x1000, 0x9000)\nCollection set:\n - map (vanilla): 0x10"
      })
  void everyCollectorsWordingGivesTheHeapsAddresses(String heapInfo) {
    assertThat(Jvm.heapRangeIn(heapInfo)).isEqualTo(new Mappings.Range(0x1000, 0x9000));
  }

  @Test
  void freeSpaceIsThatOfTheProcessAndNotOfOneArena() {
    String totals =
        "<total type=\"fast\" count=\"4\" size=\"%d\"/><total type=\"rest\" count=\"6\" size=\"%d\"/>";

    String system =
        "<system type=\"current\" size=\"9000000\"/>"
            + "<total type=\"mmap\" count=\"2\" size=\"500\"/>";

    assertThat(
            MallocFree.inXml(
                totals.formatted(1, 2) + "</heap>" + totals.formatted(10, 20) + system))
        .hasValue(new MallocFree.Sizes(30, 9_000_500));
    assertThat(MallocFree.inXml("Error: not available")).isEmpty();
  }

  @Test
  void aFigureThatMayHaveWrappedIsUnknown() {
    String line = "C-Heap outstanding allocations: 9000K, retained: 12K";

    assertThat(MallocFree.inVmInfo(line + "\nmore"))
        .hasValue(new MallocFree.Sizes(12 << 10, 9012 << 10));
    assertThat(MallocFree.inVmInfo(line + " (may have wrapped)\n")).isEmpty();
  }

  @Test
  void underAnotherAllocatorFreeSpaceIsUnknown() {
    String idle =
        "<total type=\"rest\" count=\"0\" size=\"0\"/><system type=\"current\" size=\"0\"/>";

    assertThat(MallocFree.inXml(idle)).isEmpty();
    assertThat(MallocFree.inVmInfo("C-Heap outstanding allocations: 0K, retained: 0K")).isEmpty();
  }

  private static List<Mapping> parse(String text, Mappings.Range heap) throws IOException {
    List<Mapping> mappings = new ArrayList<>();
    Mappings.parse(new ByteArrayInputStream(text.getBytes(US_ASCII)), heap, mappings::add);
    return mappings;
  }

  private static String mapping(String range, String name, int residentKilobytes) {
    return "%s 00000000 00:00 0   %s\nKernelPageSize:  4 kB\nRss:  %d kB\nPss:  1 kB\nVmFlags: rd\n"
        .formatted(range, name, residentKilobytes);
  }
}
