package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.CrashLog;
import dev.memwake.format.Fills;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the header of a HotSpot crash log, and its section on the thread that crashed. */
final class CrashLogParser {
  private static final Pattern HEADER =
      line("# +([A-Z][A-Za-z_ ]{1,40}) \\(.*\\bpid=(\\d{1,18}), tid=");

  /** Windows has no {@code si_addr}, and says {@code reading address} or the like. */
  private static final Pattern ADDRESS =
      line("siginfo:.* (?:si_addr:|address) 0x(\\p{XDigit}{1,16})");

  private static final Pattern THREAD = line("Current thread .*?Thread \"(.*)\"");
  private static final Pattern REGISTER = Pattern.compile("\\w *=0x(\\p{XDigit}{16})");
  private static final Pattern JAVA_FRAME =
      Pattern.compile("(?:j +|J +\\d+%? +(?:\\w+ +)?)([^\\s(]+)\\.([^\\s.(]+)\\(");
  private static final Pattern INTERPRETED_FRAME =
      Pattern.compile("j +([^\\s(]+)\\.([^\\s.(]+\\([^\\s+]+)\\+(\\d{1,5})\\b");
  private static final Pattern NATIVE_FRAME =
      Pattern.compile("[CV] +\\[(.+?)\\+(0x\\p{XDigit}+)\\](?: +([^(+]+))?");

  /** How far a field's offset may have moved a pointer from the bytes that it was read from. */
  private static final long LARGEST_OFFSET = 1 << 20;

  private final String text;
  private final LineNumbers lineNumbers;

  private CrashLogParser(String text, LineNumbers lineNumbers) {
    this.text = text;
    this.lineNumbers = lineNumbers;
  }

  /** Empty if the text is no crash log. */
  static Optional<CrashLog> parse(String text, LineNumbers lineNumbers) {
    // The next section has the environment, and other threads.
    CrashLogParser parser = new CrashLogParser(text.split("-+ +P R O C E S S", 2)[0], lineNumbers);
    return parser.find(HEADER).map(parser::read);
  }

  private CrashLog read(MatchResult header) {
    // On x86 the kernel gives no address if the pointer is not canonical, as one of fill never is.
    // Linux then says SI_KERNEL, and Windows reports an address of all ones.
    boolean hidden =
        text.contains("(SI_KERNEL)") || text.contains("ing address 0xffffffffffffffff");
    Long address = hidden ? null : find(ADDRESS).map(CrashLogParser::number).orElse(null);
    Stream<Long> pointers =
        hidden
            ? REGISTER
                .matcher(String.join("\n", section("Registers:")))
                .results()
                .map(CrashLogParser::number)
            : Stream.ofNullable(address);
    List<String> mixed = mixedFrames();
    List<String> java = section("Java frames:");
    List<String> nativeFrames = nativeFrames(mixed);
    return new CrashLog(
        Long.parseLong(header.group(2)),
        header.group(1),
        address,
        pointers.flatMap(CrashLogParser::fillOf).findFirst().orElse(null),
        find(THREAD).map(match -> match.group(1)).orElse(null),
        nativeFrames,
        javaFrames(java.isEmpty() ? mixed : java, !nativeFrames.isEmpty()));
  }

  /** Windows cannot walk from compiled Java code, whose frame is then only in the header. */
  private List<String> mixedFrames() {
    List<String> walked = section("Native frames:");
    return walked.stream()
            .anyMatch(
                line ->
                    JAVA_FRAME.matcher(line).lookingAt() || NATIVE_FRAME.matcher(line).lookingAt())
        ? walked
        : section("# Problematic frame:").stream()
            .limit(1)
            .map(line -> line.replaceFirst("^# ", ""))
            .toList();
  }

  private List<String> section(String heading) {
    return text.lines()
        .dropWhile(line -> !line.startsWith(heading))
        .skip(1)
        .takeWhile(line -> !line.isBlank() && !line.startsWith("Java frames:"))
        .toList();
  }

  private static List<String> nativeFrames(List<String> lines) {
    List<String> frames = new ArrayList<>();
    for (String line : lines) {
      Matcher frame = NATIVE_FRAME.matcher(line);
      if (frame.lookingAt()) {
        String symbol = frame.group(3);
        frames.add((symbol == null ? frame.group(2) : symbol.strip()) + "(" + frame.group(1) + ")");
      } else if (JAVA_FRAME.matcher(line).lookingAt()) {
        break;
      }
    }
    return frames;
  }

  /** The log does not mark native methods. One has 0 bytes, or calls C at bytecode index 0. */
  private List<String> javaFrames(List<String> lines, boolean inNativeCode) {
    List<String> frames = new ArrayList<>();
    String callee = null;
    for (String line : lines) {
      Matcher frame = JAVA_FRAME.matcher(line);
      if (frame.lookingAt()) {
        boolean isNative =
            line.contains("(0 bytes)")
                || (inNativeCode && frames.isEmpty() && line.matches("j.*\\+0( .*)?"));
        frames.add(
            JavaFrames.format(
                frame.group(1), frame.group(2), isNative ? null : lineOf(line, callee), isNative));
        callee = frame.group(1).startsWith("java.lang.invoke.") ? null : frame.group(2);
      }
    }
    return frames;
  }

  private @Nullable Integer lineOf(String frame, @Nullable String callee) {
    Matcher interpreted = INTERPRETED_FRAME.matcher(frame);
    return interpreted.lookingAt()
        ? lineNumbers.lineOf(
            interpreted.group(1),
            interpreted.group(2),
            Integer.parseInt(interpreted.group(3)),
            callee)
        : null;
  }

  private static Stream<Byte> fillOf(long pointer) {
    return Stream.of(Fills.POISON, Fills.FRESH, Fills.GUARD)
        .filter(fill -> Math.abs(pointer - Fills.wordOf(fill)) < LARGEST_OFFSET);
  }

  private Optional<MatchResult> find(Pattern pattern) {
    return pattern.matcher(text).results().findFirst();
  }

  private static long number(MatchResult hex) {
    return Long.parseUnsignedLong(hex.group(1), 16);
  }

  private static Pattern line(String start) {
    return Pattern.compile("^" + start, Pattern.MULTILINE);
  }
}
