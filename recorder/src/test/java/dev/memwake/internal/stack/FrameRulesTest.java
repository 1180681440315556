package dev.memwake.internal.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameRulesTest {
  private final FrameRules rules = new FrameRules(new OwnCode(Packages.parse("app")));

  FrameRulesTest() {
    rules.addAllocator(name -> name.startsWith("net."), "net.buffer.Buffer"::equals);
    rules.addPool(frame -> frame.getClassName().equals("net.buffer.Arena"));
  }

  @ParameterizedTest
  @CsvSource({
    "jdk.internal.Unsafe.a lib.Memory.b app.Sort.c app.Main.d, app.Sort.c",
    "app.Codec.native app.Codec.encode, app.Codec.encode",
    "net.buffer.Pool.a lib.Http.b lib.Loop.c, lib.Http.b",
    "net.buffer.Pool.a net.buffer.Alloc.b net.channel.Read.c, net.channel.Read.c",
    "jdk.internal.Unsafe.a jdk.internal.Nio.b, jdk.internal.Unsafe.a",
    "net.buffer.Pool.a org.junit.Runner.b, net.buffer.Pool.a",
    "jdk.internal.misc.Unsafe.allocateMemory app.Raw.allocateMemory app.Sort.c, app.Sort.c",
    "jdk.internal.misc.Unsafe.freeMemory lib.Raw0.freeMemory lib.Raw.freeMemory lib.Map.c, lib.Map.c",
    "jdk.internal.misc.Unsafe.a org.apache.spark.unsafe.Platform.b lib.Sorter.c, lib.Sorter.c",
    "jdk.internal.misc.Unsafe.putLong app.Table.putLong app.Sort.c, app.Table.putLong",
    "net.buffer.Pool.allocateMemory app.Cache.allocateMemory app.Main.c, app.Cache.allocateMemory",
    "dev.memwake.Block.a app.Main.b, app.Main.b"
  })
  void theSiteIsTheProgramsNewestLineOrElseALibrarys(String frames, String site) {
    assertThat(read(frames).site()).isEqualTo(site);
  }

  @Test
  void aBlockIsHandedOutOnlyIfNoLibraryLiesBetween() {
    assertThat(read("net.buffer.Pool.a app.Main.b").traits().direct()).isTrue();
    assertThat(read("net.buffer.Pool.a lib.Http.b app.Main.c").traits().direct()).isFalse();
  }

  @Test
  void onlyTheAllocatorsOwnFramesMakeMemoryAPools() {
    assertThat(read("jdk.internal.Unsafe.a net.buffer.Arena.b app.Main.c").traits().pool())
        .isTrue();
    assertThat(read("jdk.internal.Unsafe.a app.Listener.b net.buffer.Arena.c").traits().pool())
        .isFalse();
  }

  @Test
  void aConstructorsCallerCanBeBlamedInItsPlace() {
    Stack stack = read("app.Lease.<init> lib.Factory.make app.Main.run");

    assertThat(rules.blameCaller(stack, frame -> frame.getMethodName().equals("<init>")).site())
        .isEqualTo("app.Main.run");
  }

  @ParameterizedTest
  @CsvSource({"file:/m2/buffer.jar", "file:/buffer/target/classes/"})
  void anAllocatorsMaintainersGetTheirOwnLinesAndNeverTheAllocators(String library) {
    OwnCode own = new OwnCode(Packages.NONE);
    FrameRules maintainers = new FrameRules(own);
    own.loading("net.buffer.Pool", library);
    own.loading("net.buffer.Buffer", library);
    maintainers.addAllocator(name -> name.startsWith("net."), "net.buffer.Buffer"::equals);
    own.loading("net.codec.Encoder", "file:/codec/target/classes/");
    own.loading("net.buffer.Fixtures", "file:/buffer/target/test-classes/");
    own.loading("net.buffer.PoolTest", library);
    own.addTestClass("net.buffer.PoolTest");

    assertThat(
            List.of(
                "net.buffer.Pool",
                "net.buffer.Pool$Chunk",
                "net.codec.Encoder",
                "net.buffer.Fixtures",
                "net.buffer.PoolTest$1"))
        .filteredOn(maintainers::isOwn)
        .containsExactly("net.codec.Encoder", "net.buffer.Fixtures", "net.buffer.PoolTest$1");
  }

  private Stack read(String methods) {
    return rules.read(
        Stream.of(methods.split(" ")).map(FrameRulesTest::frame).toArray(StackTraceElement[]::new));
  }

  private static StackTraceElement frame(String method) {
    int dot = method.lastIndexOf('.');
    return new StackTraceElement(
        method.substring(0, dot),
        method.substring(dot + 1),
        "A.java",
        method.endsWith(".native") ? -2 : 1);
  }
}
