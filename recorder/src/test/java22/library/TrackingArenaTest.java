package library;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static library.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.memwake.ffm.TrackingArena;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each contract test runs on the JDK's arena too, so that it states the real contract. */
class TrackingArenaTest {
  static Stream<Named<Supplier<Arena>>> confined() {
    return Stream.of(
        Named.of("JDK", Arena::ofConfined), Named.of("tracking", TrackingArena::ofConfined));
  }

  static Stream<Named<Supplier<Arena>>> shared() {
    return Stream.of(
        Named.of("JDK", Arena::ofShared), Named.of("tracking", TrackingArena::ofShared));
  }

  @ParameterizedTest
  @MethodSource({"confined", "shared"})
  void segmentsAreZeroedAlignedAndEndWithTheArena(Supplier<Arena> arenas) {
    Arena arena = arenas.get();
    MemorySegment segment = arena.allocate(13, 256);

    assertThat(segment.toArray(JAVA_BYTE)).hasSize(13).containsOnly(0);
    assertThat(segment.address() % 256).isZero();
    assertThat(segment.scope()).isEqualTo(arena.scope());
    assertThat(arena.allocateFrom("text").getString(0)).isEqualTo("text");
    assertThatIllegalArgumentException().isThrownBy(() -> arena.allocate(-1));
    assertThatIllegalArgumentException().isThrownBy(() -> arena.allocate(1, 3));
    arena.close();
    assertThatIllegalStateException().isThrownBy(() -> segment.get(JAVA_BYTE, 0));
    assertThatIllegalStateException().isThrownBy(() -> arena.allocate(1));
    assertThatIllegalStateException().isThrownBy(arena::close);
  }

  @ParameterizedTest
  @MethodSource("confined")
  void aConfinedArenaRefusesOtherThreads(Supplier<Arena> arenas) {
    try (Arena arena = arenas.get()) {
      MemorySegment segment = arena.allocate(1);
      Stream.<Runnable>of(() -> arena.allocate(1), () -> segment.get(JAVA_BYTE, 0), arena::close)
          .forEach(
              step ->
                  assertThatThrownBy(() -> CompletableFuture.runAsync(step).join())
                      .hasCauseInstanceOf(WrongThreadException.class));
      assertThat(segment.get(JAVA_BYTE, 0)).isZero();
    }
  }

  @ParameterizedTest
  @MethodSource("shared")
  void aSharedArenaServesAnyThread(Supplier<Arena> arenas) {
    Arena arena = arenas.get();
    MemorySegment segment = CompletableFuture.supplyAsync(() -> arena.allocate(1)).join();
    CompletableFuture.runAsync(arena::close).join();

    assertThat(segment.scope().isAlive()).isFalse();
  }

  @Test
  void anOverflowIsThrownByCloseWhichStillCloses() {
    Arena arena = TrackingArena.ofConfined();
    Raw.write(arena.allocate(13).address() + 13, 0);

    assertError("overflow", arena::close).contains("13-byte block", "TrackingArenaTest.anOverflow");
    assertThat(arena.scope().isAlive()).isFalse();
  }

  @Test
  void aWriteAfterCloseIsFound() {
    TrackingArena arena = TrackingArena.ofShared();
    long address = arena.allocate(8).address();
    arena.close();
    Raw.write(address, 0);

    assertError("use-after-free", arena::checkGuards);
  }
}
