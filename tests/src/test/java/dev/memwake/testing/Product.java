package dev.memwake.testing;

import java.nio.file.Path;

/** Where the packaged product is in the checkout. */
public final class Product {
  public static final Path ROOT = Path.of(System.getProperty("memwake.root")).normalize();
  public static final Path RECORDER = ROOT.resolve("recorder/target/memwake.jar");
  public static final Path ANALYZER = ROOT.resolve("bin/analyzer");
  public static final Path TEST_CLASSES = ROOT.resolve("tests/target/test-classes");

  private Product() {}
}
