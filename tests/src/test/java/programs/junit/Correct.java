package programs.junit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.TrackingAllocator;
import dev.memwake.junit.MemoryChecked;
import dev.memwake.junit.MemoryExtension;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.Inflater;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Store.CloseableResource;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import programs.memory.Raw;

/** Correct tests whose memory is released by someone else, after their last line. */
class Correct {
  static final List<Inflater> LENT = new ArrayList<>();

  @RegisterExtension
  @Order(1)
  static final BeforeEachCallback LENDER =
      context -> context.getStore(ExtensionContext.Namespace.GLOBAL).put("lent", new Codecs(LENT));

  @RegisterExtension
  @Order(2)
  static final MemoryExtension MEMWAKE = new MemoryExtension();

  @SuppressWarnings("deprecation")
  record Codecs(List<Inflater> made) implements AutoCloseable, CloseableResource {
    void use() {
      made.add(new Inflater());
      made.get(made.size() - 1).setInput(new byte[1]);
    }

    @Override
    public void close() {
      made.forEach(Inflater::end);
    }
  }

  static final class Tables {
    static long shared;
  }

  static Stream<Codecs> codecs() {
    return Stream.of(new Codecs(new ArrayList<>()));
  }

  static Stream<Arguments> allocators() {
    return Stream.of(Arguments.of(8, TrackingAllocator.create()));
  }

  @Test
  void borrowsFromAnEarlierExtension() {
    new Codecs(LENT).use();
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void borrowsFromItsArgument(Codecs codecs) {
    codecs.use();
  }

  @ParameterizedTest
  @MethodSource("allocators")
  void isGivenAnAllocator(int size, TrackingAllocator given, TrackingAllocator own) {
    assertThat(given).isNotSameAs(own);
    given.malloc(size).free();
  }

  @Test
  void isAbortedByJunit4() throws Throwable {
    Raw.UNSAFE.allocateMemory(1);
    Class<?> assume = Class.forName("org.junit.Assume");
    MethodHandles.lookup().unreflect(assume.getMethod("assumeTrue", boolean.class)).invoke(false);
  }

  @Test
  void buildsATableOnFirstUse() {
    Tables.shared = Raw.UNSAFE.allocateMemory(2);
  }

  @MemoryChecked
  static class ButNotThis {
    long scratch;

    @Test
    void leavesABlockInItsInstance() {
      scratch = Raw.UNSAFE.allocateMemory(3);
    }
  }
}
