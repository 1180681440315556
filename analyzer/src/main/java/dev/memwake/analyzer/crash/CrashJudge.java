package dev.memwake.analyzer.crash;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.CrashLog;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.Cause;
import dev.memwake.format.Fills;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import dev.memwake.format.Packages;
import dev.memwake.format.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Explains a crash by the block at its address, or else reports it for what it is. */
final class CrashJudge {
  /** A guard page, and the slack before it. A fault further from a block is not that block's. */
  private static final long REACH = 2 * 4096;

  /** Frames that Java's own stack traces hide. */
  private static final Pattern GENERATED =
      Pattern.compile("\\$\\$Lambda|^java\\.lang\\.invoke\\.|\\.abi\\.DowncallStub");

  private static final String SOURCE = "jvm";

  private final @Nullable CrashLog log;
  private final long pid;
  private final Trace crashed;

  /**
   * Judges one crash.
   *
   * @param event what JFR wrote of it, which has lines unless the thread was in compiled code
   */
  CrashJudge(@Nullable CrashLog log, Event.@Nullable Crash event, long pid, List<String> own) {
    this.log = log;
    this.pid = pid;
    List<String> java = event == null ? List.of() : event.frames();
    String thread = event == null ? null : event.thread();
    if (log != null) {
      java = java.isEmpty() ? log.javaFrames() : java;
      thread = thread == null ? log.thread() : thread;
    }
    this.crashed =
        new Trace(thread, stack(log == null ? List.of() : log.nativeFrames(), java, own));
  }

  /** Empty if the recorder caught the very access, and so has reported it. */
  Optional<Finding> judge(Stream<Suspect> blocks, List<Finding> recorded) {
    Long address = log == null ? null : log.address();
    if (address == null) {
      return Optional.of(crash(null));
    }
    if (recorded.stream()
        .flatMap(each -> each.variants().stream())
        .anyMatch(v -> isAt(v, address))) {
      return Optional.empty();
    }
    // Of several blocks that had the address, the latest counts.
    Suspect block =
        blocks
            .filter(each -> each.distanceTo(address) <= (each.freed() == null ? REACH : 0))
            .min(
                Comparator.comparingLong((Suspect each) -> each.distanceTo(address))
                    .thenComparing(each -> each.freed() != null)
                    .thenComparingLong(each -> -each.changed()))
            .orElse(null);
    boolean sound = block == null || (block.freed() == null && block.distanceTo(address) == 0);
    return Optional.of(block == null || sound ? crash(block) : fault(block, address));
  }

  private static boolean isAt(Variant variant, long address) {
    Example example = variant.example();
    if (!variant.caughtInTheAct() || example.address() == 0) {
      return false;
    }
    boolean whole = example.offset() == Amount.UNKNOWN;
    long from = address - example.address() - (whole ? 0 : example.offset());
    return from >= 0 && from < (whole ? example.size() : example.length());
  }

  private Finding fault(Suspect block, long address) {
    long offset = address - block.address();
    Kind kind =
        block.freed() != null ? Kind.USE_AFTER_FREE : offset < 0 ? Kind.UNDERFLOW : Kind.OVERFLOW;
    String name = Units.block(block.size(), block.origin().type());
    String message = error() + " " + kind.place(offset, block.size(), name);
    return finding(kind, block, message, offset);
  }

  /** A crash that is no misuse of a block, though a live block may have its address. */
  private Finding crash(@Nullable Suspect block) {
    if (log == null) {
      String name = "hs_err_pid" + (pid == 0 ? "N" : pid) + ".log";
      return finding(
          Kind.CRASH, null, "the JVM died. Give it " + name + " too, to learn how", Amount.UNKNOWN);
    }
    StringBuilder message = new StringBuilder(log.error());
    if (log.error().equals("SIGABRT")) {
      // The newest frames are always those of the C library's own abort().
      message.append(
          ": native code called abort(), as it does on a bad free or a failed assertion. Its reason is on the process's standard error");
    } else {
      log.nativeFrames().stream().limit(1).forEach(frame -> message.append(" in ").append(frame));
    }
    Long address = log.address();
    Byte fill = log.fill();
    if (fill != null) {
      message.append(", through a pointer that was read from ").append(homeOf(fill));
    } else if (address != null) {
      message.append(", at address ").append(Units.address(address));
    }
    if (block != null) {
      message.append(", inside ").append(Units.block(block.size(), null));
      message.append(" that is read-only, or a file that was cut short");
    }
    return finding(Kind.CRASH, block, message.toString(), Amount.UNKNOWN);
  }

  private Finding finding(Kind kind, @Nullable Suspect block, String message, long offset) {
    BlockOrigin about = block == null ? BlockOrigin.UNKNOWN : block.origin();
    long size = block == null ? Amount.UNKNOWN : block.size();
    long address = block == null ? 0 : block.address();
    Supplier<Trace> freed = block == null ? null : block.freed();
    Variant variant =
        new Variant(
            Cause.SIGNAL,
            block == null ? Amount.NONE : new Amount(1, size),
            1,
            about.test(),
            about.allocated(),
            Trace.NONE,
            freed == null ? Trace.NONE : freed.get(),
            crashed,
            null,
            new Example(
                message,
                about.type(),
                null,
                null,
                address,
                size,
                offset,
                Amount.UNKNOWN,
                null,
                List.of(),
                0));
    String where = crashed.known() ? Frames.method(crashed.stack().frames().get(0)) : null;
    boolean unexplained = kind == Kind.CRASH;
    String site = unexplained && where != null ? where : about.site();
    return Finding.of(kind, unexplained ? SOURCE : about.source(), site, where, false, variant);
  }

  private String error() {
    return log == null ? "a crash" : log.error();
  }

  private static String homeOf(byte fill) {
    return switch (fill) {
      case Fills.POISON -> "freed memory: it is made of the poison 0xcd";
      case Fills.FRESH -> "memory that was never written: it is made of the fill 0xba";
      default -> "outside a block: it is made of the guard 0xef";
    };
  }

  /** Cuts the stack at its site. A class with no package counts as the program's own. */
  private static Stack stack(List<String> nativeFrames, List<String> javaFrames, List<String> own) {
    List<String> java =
        javaFrames.stream().filter(frame -> !GENERATED.matcher(frame).find()).toList();
    if (java.isEmpty()) {
      return new Stack(nativeFrames);
    }
    List<String> names = new ArrayList<>(own);
    java.stream().map(Frames::className).filter(name -> !name.contains(".")).forEach(names::add);
    int site = new KnownCode(new Packages(names)).siteIn(java);
    return new Stack(
        java.subList(site, java.size()),
        Stream.concat(nativeFrames.stream(), java.stream().limit(site)).toList());
  }
}
