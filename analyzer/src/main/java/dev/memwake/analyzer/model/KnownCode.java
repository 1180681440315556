package dev.memwake.analyzer.model;

import dev.memwake.format.Code;
import dev.memwake.format.Frames;
import dev.memwake.format.Packages;
import java.util.List;

/** Tells whose code a frame is from its name alone, where no recorder was there to say. */
public record KnownCode(Packages own) {
  public static final KnownCode WITHOUT_PACKAGES = new KnownCode(Packages.NONE);

  private static final Packages JDK = Packages.parse("java:javax:jdk:sun:dev.memwake:one.profiler");
  private static final Packages ALLOCATORS =
      Packages.parse(
          "com.sun:io.netty.buffer:io.netty.util:org.apache.arrow:org.lwjgl:org.rocksdb");

  public Code of(String frame) {
    String name = Frames.className(frame);
    if (JDK.contain(name) || Code.isProxy(name)) {
      return Code.JDK;
    }
    if (frame.endsWith("(Native Method)") || ALLOCATORS.contain(name)) {
      return Code.ALLOCATOR;
    }
    return own.contain(name) ? Code.OWN : Code.LIBRARY;
  }

  /** The index of the site among Java frames, newest first. */
  public int siteIn(List<String> frames) {
    return Code.siteIn(
        frames.stream().map(this::of).toList(), i -> Frames.className(frames.get(i)));
  }

  /** Whether a Java frame is outside Memwake, the JDK and the known allocators. */
  public static boolean mayBeSite(String frame) {
    return WITHOUT_PACKAGES.of(frame) == Code.LIBRARY;
  }
}
