package dev.memwake.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MallocFramesTest {
  private final MallocFrames frames = new MallocFrames();

  @Test
  void unnamedFramesOfOneLibraryAreFoldedAndTheProfilersLeftOut() {
    frames.addC("malloc_hook", "libasyncProfiler.so");
    frames.addC("/tmp/libzstd.so (deleted)", "");
    frames.addC("/tmp/libzstd.so (deleted)", "");
    frames.addC("/lib/libz.so.1", "");
    frames.addC("walk", "libz.so.1");
    frames.addC("walk", "libz.so.1");

    assertThat(frames.c())
        .map(Frames::format)
        .containsExactly("?(libzstd.so)", "?(libz.so.1)", "walk(libz.so.1)", "walk(libz.so.1)");
  }

  @Test
  void javaFramesAreThoseOfAStackTrace() {
    frames.addJava("app.Codec", "pack", true, 0);
    frames.addJava("java.lang.invoke.LambdaForm$MH/0x0000700", "invoke", false, 0);
    frames.addJava("java.lang.invoke.Invokers$Holder", "invokeExact_MT", false, 0);
    frames.addJava("app.Main$$Lambda$12/0x0000800", "run", false, 0);
    frames.addC("JavaCalls::call_helper", "libjvm.so");
    frames.addJava("app.Main$Job", "run", false, 7);

    assertThat(frames.c()).isEmpty();
    assertThat(frames.java())
        .map(Frames::format)
        .containsExactly("app.Codec.pack(Native Method)", "app.Main$Job.run(Main.java:7)");
  }

  @Test
  void aCopyThatTheJvmMakesForALibraryIsTheLibrarys() {
    String malloc = "os::malloc(libjvm.so)";
    assertThat(MallocFrames.isJvmAtWork(List.of(malloc, "JVM_StartThread(libjvm.so)"))).isTrue();
    assertThat(MallocFrames.isJvmAtWork(List.of(malloc, "jni_GetStringUTFChars(libjvm.so)")))
        .isFalse();
  }
}
