package dev.memwake.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds a JNI library for a test. */
public final class Gcc {
  private Gcc() {}

  public static Path library(Path folder, String code) {
    try {
      Files.writeString(
          folder.resolve("test.c"), "#include <stdlib.h>\n#include <string.h>\n" + code);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Outcome gcc = Outcome.of(folder, "gcc", "-shared", "-fPIC", "-o", "libtest.so", "test.c");
    assertThat(gcc.status()).as(gcc.toString()).isZero();
    return folder.resolve("libtest.so");
  }
}
