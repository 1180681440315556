package programs.junit;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.memwake.Block;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import dev.memwake.Zombies;
import dev.memwake.junit.MemoryChecked;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@MemoryChecked
class Lifecycles {
  private static final TrackingAllocator HEAP = TrackingAllocator.create();

  private static Block forAll;
  private static Bugs.Cursor closedEarly;

  private final Block inField = HEAP.malloc(3);
  private Block forEach;

  @BeforeAll
  static void openAll(TrackingAllocator heap) {
    forAll = heap.malloc(1);
    closedEarly = Zombies.track(Bugs.Cursor.class, () -> {});
    closedEarly.close();
  }

  @BeforeEach
  void openEach(TrackingAllocator heap) {
    forEach = heap.malloc(2);
  }

  @AfterEach
  void closeEach() {
    forEach.free();
    inField.free();
  }

  @AfterAll
  static void closeAll() {
    forAll.free();
  }

  @Test
  void sound() {}

  @Test
  @Disabled("Jupiter constructs an instance for it all the same")
  void skipped() {}

  @RepeatedTest(2)
  void callsTheSameZombie() {
    assertThrows(MemoryError.class, closedEarly::next);
  }

  @Nested
  class Inner {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void parameterized(int size) {
      freeUnless(size == 2);
    }

    @TestFactory
    Stream<DynamicTest> dynamic() {
      return Stream.of(1, 2, 3).map(n -> dynamicTest("case " + n, () -> freeUnless(n == 2)));
    }
  }

  private static void freeUnless(boolean leak) {
    Block block = HEAP.malloc(4);
    if (!leak) {
      block.free();
    }
  }

  @MemoryChecked
  static class Forgetful {
    private final Block inField = HEAP.malloc(30);

    @BeforeAll
    static void openAll() {
      HEAP.malloc(10);
    }

    @BeforeEach
    void openEach() {
      HEAP.malloc(20);
    }

    @Test
    void test() {}
  }

  @MemoryChecked
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  static class OneInstance {
    private final Block inField = HEAP.malloc(1);

    @RepeatedTest(2)
    void test() {}

    @AfterAll
    void close() {
      inField.free();
    }
  }

  @ExtendWith(SharedResource.class)
  @MemoryChecked
  static class WithArguments {
    static Stream<Block> blocks() {
      return Stream.concat(
          Stream.of(HEAP.malloc(40), HEAP.malloc(45)), Stream.of(50).map(HEAP::malloc));
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("blocks")
    void test(Block block) {
      if (block.size() == 40) {
        block.free();
      }
    }
  }

  @MemoryChecked
  static class ClosedByJupiter {
    @AutoClose Block block;

    @Test
    void test(TrackingAllocator heap) {
      block = heap.malloc(1);
    }
  }
}
