package dev.memwake.analyzer.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.CrashLog;
import dev.memwake.format.Fills;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CrashLogParserTest {
  private static final String IN_C =
      """
      #
      #  SIGSEGV (0xb) at pc=0x00007f0be68d430c, pid=93, tid=94
      #
      Current thread (0x00007f0be0019c10):  JavaThread "io-1"   [_thread_in_native, id=94]

      Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
      C  [libc.so.6+0x156219]
      C  [libtiles.so+0x1109]  tiles::scale(char*)+0x10
      j  app.Tiles.scale(J)I+0
      C  [libjli.so+0x4592]  JavaMain+0xd82
      Java frames: (J=compiled Java code, j=interpreted, Vv=VM code)
      j  app.Tiles.scale(J)I+0
      J 17% c2 app.Tiles$Job.run()V (86 bytes) @ 0x00007fee84656d8c [0x00007fee84656000+0xd8c]
      v  ~StubRoutines::call_stub

      siginfo: si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: 0x00007f0000000018

      Registers:
      RAX=0xcdcdcdcdcdcdcdd5, R8 =0x0000000000000007
      """;

  private static final String ON_WINDOWS =
      """
      #
      #  EXCEPTION_ACCESS_VIOLATION (0xc0000005) at pc=0x00007ffb1c2a1109, pid=4120, tid=880
      #
      # Problematic frame:
      # C  [tiles.dll+0x1109]
      #

      Current thread (0x000001d2f4a0c5f0):  JavaThread "io-1"   [_thread_in_native, id=880]

      Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
      C  [tiles.dll+0x1109]  scale+0x19  (tiles.c:12)
      C  0x000001d2878b0a3c

      Java frames: (J=compiled Java code, j=interpreted, Vv=VM code)
      j  app.Tiles.scale(J)I+0
      j  app.Tiles.main([Ljava/lang/String;)V+8

      siginfo: EXCEPTION_ACCESS_VIOLATION (0xc0000005), writing address 0x000001d2a0001000

      Registers:
      RAX=0x0000000000000001, R8 =0xcdcdcdcdcdcdcdcd
      """
          .replace("\n", "\r\n");

  @Test
  void aWindowsLogNamesItsAddressInOtherWords() {
    assertThat(parse(ON_WINDOWS))
        .contains(
            new CrashLog(
                4120,
                "EXCEPTION_ACCESS_VIOLATION",
                0x1d2a0001000L,
                null,
                "io-1",
                List.of("scale(tiles.dll)"),
                List.of("app.Tiles.scale(Native Method)", "app.Tiles.main(Tiles.java)")));
  }

  @Test
  void onWindowsAnAddressOfAllOnesIsNone() {
    String text =
        ON_WINDOWS.replace(
            "writing address 0x000001d2a0001000", "reading address 0xffffffffffffffff");

    CrashLog log = parse(text).orElseThrow();

    assertThat(log.address()).isNull();
    assertThat(log.fill()).isEqualTo(Fills.POISON);
  }

  @Test
  void aFrameThatOnlyTheHeaderHasStillCounts() {
    String text =
        ON_WINDOWS
            .replace("# C  [tiles.dll+0x1109]", "# J 812 c2 app.Tiles.sum(J)J (41 bytes)")
            .replaceAll("(?m)^(C  \\[|j  |Java frames).*\r\n", "");

    assertThat(parse(text).orElseThrow().javaFrames()).containsExactly("app.Tiles.sum(Tiles.java)");
  }

  @Test
  void takesTheCrashingThreadWhateverTheLineEnding() {
    CrashLog log = parse(IN_C).orElseThrow();

    assertThat(log.pid()).isEqualTo(93);
    assertThat(log.error()).isEqualTo("SIGSEGV");
    assertThat(log.address()).isEqualTo(0x7f0000000018L);
    assertThat(log.thread()).isEqualTo("io-1");
    assertThat(log.nativeFrames())
        .containsExactly("0x156219(libc.so.6)", "tiles::scale(libtiles.so)");
    assertThat(log.javaFrames())
        .containsExactly("app.Tiles.scale(Native Method)", "app.Tiles$Job.run(Tiles.java)");
    assertThat(parse(IN_C.replace("\n", "\r\n"))).contains(log);
  }

  @Test
  void looksAtRegistersOnlyIfTheKernelGaveNoAddress() {
    assertThat(parse(IN_C).orElseThrow().fill()).isNull();

    CrashLog log = parse(IN_C.replace("SEGV_MAPERR", "SI_KERNEL")).orElseThrow();

    assertThat(log.address()).isNull();
    assertThat(log.fill()).isEqualTo(Fills.POISON);
  }

  @Test
  void aLogThatIsCutShortOrHasNoSignalStillCounts() {
    CrashLog log = parse("#  Out of Memory Error (arena.cpp:191), pid=7, tid=9\n").orElseThrow();

    assertThat(log.error()).isEqualTo("Out of Memory Error");
    assertThat(log.javaFrames()).isEmpty();
    assertThat(parse("# notes\npid=7, tid=9")).isEmpty();
  }

  @Test
  void aBytecodeIndexIsALineIfTheClassFileIsStillThere() throws URISyntaxException {
    Path classes = Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    var unchanged = new LineNumbers(List.of(classes.resolve("none.jar"), classes), Long.MAX_VALUE);

    assertThat(caller("getStackTrace", 7, unchanged)).endsWith(".java:" + ownLine() + ")");
    assertThat(caller("anotherMethod", 7, unchanged)).endsWith(".java)");
    assertThat(caller("getStackTrace", 3, unchanged)).endsWith(".java)");
    assertThat(caller("getStackTrace", 999, unchanged)).endsWith(".java)");
    assertThat(caller("getStackTrace", 7, new LineNumbers(List.of(classes), 0))).endsWith(".java)");
  }

  private static int ownLine() {
    return new Throwable().getStackTrace()[0].getLineNumber();
  }

  private String caller(String callee, int bytecodeIndex, LineNumbers lines) {
    String text =
        """
        #  SIGSEGV (0xb) at pc=0x1, pid=7, tid=9

        Java frames:
        J 12 c1 app.Compiled.%s()V (9 bytes) @ 0x1
        j  %s.ownLine()I+%d
        """
            .formatted(callee, getClass().getName(), bytecodeIndex);
    return CrashLogParser.parse(text, lines).orElseThrow().javaFrames().get(1);
  }

  private static Optional<CrashLog> parse(String text) {
    return CrashLogParser.parse(text, new LineNumbers(List.of(), 0));
  }
}
