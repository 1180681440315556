package library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.memwake.MemoryError;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.function.Executable;

final class Errors {
  private Errors() {}

  /** Asserts that the call throws an error of this kind, and goes on to its message. */
  static AbstractStringAssert<?> assertError(String kind, Executable call) {
    MemoryError error = assertThrows(MemoryError.class, call);
    assertThat(error.kind()).as(error.getMessage()).isEqualTo(kind);
    return assertThat(error.getMessage());
  }
}
