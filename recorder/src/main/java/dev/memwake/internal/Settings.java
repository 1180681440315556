package dev.memwake.internal;

import dev.memwake.format.Packages;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The user's options, from the agent's argument and from {@code memwake.*} system properties.
 *
 * @param file the recording that the agent starts, or null if it starts none
 * @param contents whether findings may hold the program's bytes
 * @param handles a file with more descriptions of handles
 * @param holders a file with more known holders
 * @param malloc when to track {@code malloc} inside native libraries
 * @param onError null if not given, since the library and the agent have different defaults
 * @param sample mean bytes between samples, or zero for every block
 * @param allStacks whether hot lines get whole stacks too
 * @param guardPages whether blocks end at an inaccessible page
 * @param blocks the most live blocks that the agent tracks, or zero for as many as the heap allows
 * @param limit the resident size at which the process will be killed, or zero for its cgroup's
 * @param maxSize the most that the file may take
 * @param jmx whether to publish the MXBean
 */
public record Settings(
    @Nullable String file,
    Packages packages,
    boolean contents,
    @Nullable String handles,
    @Nullable String holders,
    MallocMode malloc,
    List<String> zombies,
    @Nullable OnError onError,
    long sample,
    boolean allStacks,
    long quarantine,
    int guard,
    boolean guardPages,
    long blocks,
    long limit,
    long maxSize,
    boolean jmx) {

  private static final List<String> NAMES =
      List.of(
          "file",
          "packages",
          "contents",
          "handles",
          "holders",
          "malloc",
          "zombies",
          "onError",
          "sample",
          "stacks",
          "quarantine",
          "guard",
          "blocks",
          "limit",
          "maxsize",
          "jmx");
  private static final String VALID =
      "The options are file=PATH, maxsize=SIZE, limit=SIZE, jmx=on|off,"
          + " packages=NAME[:NAME], contents=on|off,"
          + " handles=FILE, holders=FILE, malloc=auto|on|off,"
          + " zombies=PATTERN[:PATTERN], onError=record|throw|abort, sample=SIZE,"
          + " stacks=auto|all, quarantine=SIZE, guard=SIZE|page and blocks=COUNT.";
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,12})\\s*(?:([kmg])i?)?b?");

  /** About what the ledger keeps on the Java heap for one block. */
  private static final int HEAP_PER_BLOCK = 128;

  /**
   * Reads {@code name=value,...}, which takes precedence over the system properties.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static Settings parse(String agentOptions) {
    Map<String, String> given = new HashMap<>();
    for (String name : NAMES) {
      String property = System.getProperty("memwake." + name);
      if (property != null) {
        given.put(name, property.strip());
      }
    }
    for (String option : agentOptions.split(",", -1)) {
      String[] parts = option.split("=", 2);
      if (parts.length == 2 && NAMES.contains(parts[0].strip())) {
        given.put(parts[0].strip(), parts[1].strip());
      } else if (!option.isBlank()) {
        throw new IllegalArgumentException("'" + option + "' is not an option. " + VALID);
      }
    }
    String zombies = given.getOrDefault("zombies", "");
    String packages = given.get("packages");
    boolean guardPages = takeGuardPages(given);
    return new Settings(
        path(given, "file"),
        packages == null ? Packages.NONE : Packages.parse(packages),
        isOn(given, "contents"),
        path(given, "handles"),
        path(given, "holders"),
        malloc(given),
        zombies.isEmpty() ? List.of() : List.of(zombies.split("\\s*:\\s*", 0)),
        onError(given.get("onError")),
        amount(given, "sample", 0, 0, 1L << 40),
        allStacks(given.getOrDefault("stacks", "auto")),
        amount(given, "quarantine", 64 << 20, 0, 1L << 40),
        (int) amount(given, "guard", 16, 16, 1 << 20),
        guardPages,
        amount(given, "blocks", 0, 1, 1L << 40),
        amount(given, "limit", 0, 1 << 20, 1L << 46),
        amount(given, "maxsize", 250 << 20, 1 << 20, 1L << 40),
        isOn(given, "jmx"));
  }

  /** Sampled blocks are few, so each can have its stacks. */
  boolean sparesStacks() {
    return !allStacks && sample == 0;
  }

  /** The most blocks that wait in the quarantine. */
  long quarantinedBlocks() {
    return blocksInHeapShare(32);
  }

  /** The most distinct stacks that are kept whole. Each costs about four blocks. */
  int stacks() {
    return (int) Math.min(50_000, blocksInHeapShare(32) / 4);
  }

  private static long blocksInHeapShare(int divisor) {
    return Math.max(1, Runtime.getRuntime().maxMemory() / divisor / HEAP_PER_BLOCK);
  }

  private static boolean takeGuardPages(Map<String, String> given) {
    if (!"page".equalsIgnoreCase(given.get("guard"))) {
      return false;
    }
    if (Runtime.version().feature() < 22 || !"Linux".equals(System.getProperty("os.name"))) {
      throw new IllegalArgumentException(
          "guard=page needs Linux and JDK 22 or later, since it calls mmap through the foreign API."
              + " Here a wider guard, such as guard=4k, finds bad writes.");
    }
    given.remove("guard");
    return true;
  }

  private static @Nullable String path(Map<String, String> given, String name) {
    String text = given.get(name);
    if (text != null && text.isEmpty()) {
      throw new IllegalArgumentException(name + "= needs the name of a file. " + VALID);
    }
    return text;
  }

  private static boolean isOn(Map<String, String> given, String name) {
    String text = given.getOrDefault(name, "off");
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "on", "true" -> true;
      case "off", "false" -> false;
      default -> throw new IllegalArgumentException(name + " cannot be '" + text + "'. " + VALID);
    };
  }

  private static MallocMode malloc(Map<String, String> given) {
    if (given.getOrDefault("malloc", "auto").equalsIgnoreCase("auto")) {
      return MallocMode.AUTO;
    }
    return isOn(given, "malloc") ? MallocMode.ON : MallocMode.OFF;
  }

  private static boolean allStacks(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "all" -> true;
      case "auto" -> false;
      default -> throw new IllegalArgumentException("stacks cannot be '" + text + "'. " + VALID);
    };
  }

  private static @Nullable OnError onError(@Nullable String text) {
    if (text == null) {
      return null;
    }
    for (OnError choice : OnError.values()) {
      if (choice.name().equalsIgnoreCase(text)) {
        return choice;
      }
    }
    throw new IllegalArgumentException("onError cannot be '" + text + "'. " + VALID);
  }

  private static long amount(
      Map<String, String> given, String name, long absent, long least, long most) {
    String text = given.get(name);
    if (text == null) {
      return absent;
    }
    Matcher amount = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
    if (amount.matches()) {
      String unit = amount.group(2);
      int shift = unit == null ? 0 : 10 * ("kmg".indexOf(unit) + 1);
      long number = Long.parseLong(amount.group(1));
      if (number <= most >> shift && number << shift >= least) {
        return number << shift;
      }
    }
    throw new IllegalArgumentException(
        "%s cannot be '%s': give a whole number from %d to %d, which may end in k, m or g. %s"
            .formatted(name, text, least, most, VALID));
  }
}
