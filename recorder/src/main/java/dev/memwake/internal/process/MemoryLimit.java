package dev.memwake.internal.process;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The size at which the process will be killed, and how much of it is taken. It reads Linux's
 * files, and no sooner than it is asked.
 */
public final class MemoryLimit {
  /** For no limit, cgroup v1 states the largest multiple of the page size. */
  private static final long UNLIMITED = 1L << 60;

  private final Path root;
  private final long given;
  private volatile @Nullable List<Group> groups;

  /** A cgroup of the process's, or one above it. */
  private record Group(Path folder, boolean v2) {
    long limit() {
      long bytes = number(read(folder.resolve(v2 ? "memory.max" : "memory.limit_in_bytes")), "");
      return bytes > 0 && bytes < UNLIMITED ? bytes : Long.MAX_VALUE;
    }

    /** The cache of files is left out, since the kernel drops that before it kills. */
    long used() {
      String stat = read(folder.resolve("memory.stat"));
      return v2
          ? number(stat, "anon ") + number(stat, "shmem ") + number(stat, "kernel_stack ")
          : number(stat, "total_rss ") + number(stat, "total_shmem ");
    }
  }

  /**
   * The figures of one moment.
   *
   * @param used zero if it is unknown
   * @param limit zero if there is none
   */
  public record Usage(long used, long limit) {
    public double share() {
      return limit == 0 ? 0 : used / (double) limit;
    }

    /** A process that lives on above its limit cannot be taken over it. */
    public long spare() {
      return limit == 0 || used > limit ? Long.MAX_VALUE : limit - used;
    }
  }

  /** Takes the resident size of {@code limit=}, or zero for the limit of the cgroup. */
  public MemoryLimit(long given) {
    this(given, Path.of("/"));
  }

  MemoryLimit(long given, Path root) {
    this.given = given;
    this.root = root;
  }

  /** The limit is read anew too, since a running container can be resized. */
  public Usage now() {
    Group tightest =
        given > 0
            ? null
            : groups().stream().min(Comparator.comparingLong(Group::limit)).orElse(null);
    long limit = tightest == null ? Long.MAX_VALUE : tightest.limit();
    if (tightest == null || limit == Long.MAX_VALUE) {
      return new Usage(resident(), given);
    }
    long used = tightest.used();
    return new Usage(used > 0 ? used : resident(), limit);
  }

  private long resident() {
    return number(read(root.resolve("proc/self/status")), "VmRSS:") << 10;
  }

  private List<Group> groups() {
    List<Group> known = groups;
    if (known == null) {
      known = new ArrayList<>();
      List<String> mounts = read(root.resolve("proc/self/mountinfo")).lines().toList();
      for (String line : read(root.resolve("proc/self/cgroup")).lines().toList()) {
        String[] fields = line.split(":", 3);
        if (fields.length == 3 && (fields[1].isEmpty() || hasMemory(fields[1]))) {
          for (String mount : mounts) {
            known.addAll(groupsIn(mount, fields[2], fields[1].isEmpty()));
          }
        }
      }
      groups = known;
    }
    return known;
  }

  /** A container's mount shows only a part of the tree, which starts at the mount's root. */
  private List<Group> groupsIn(String mount, String path, boolean v2) {
    List<String> fields = Arrays.asList(mount.split(" ", -1));
    int type = fields.indexOf("-") + 1;
    if (type < 6
        || type + 2 >= fields.size()
        || !fields.get(type).equals(v2 ? "cgroup2" : "cgroup")
        || !(v2 || hasMemory(fields.get(type + 2)))) {
      return List.of();
    }
    Path top = root.resolve(unescaped(fields.get(4)).substring(1));
    Path shown = Path.of(unescaped(fields.get(3)));
    Path own = Path.of(path);
    List<Group> found = new ArrayList<>();
    for (Path folder = own.startsWith(shown) ? top.resolve(shown.relativize(own)) : top;
        folder != null && folder.startsWith(top);
        folder = folder.getParent()) {
      found.add(new Group(folder, v2));
    }
    return found;
  }

  private static boolean hasMemory(String controllers) {
    return Arrays.asList(controllers.split(",", -1)).contains("memory");
  }

  private static String unescaped(String field) {
    return field.replace("\\040", " ").replace("\\134", "\\");
  }

  /** The number after the key at the start of a line, or zero. */
  private static long number(String text, String key) {
    int at = ("\n" + text).indexOf("\n" + key);
    String rest = at < 0 ? "" : text.substring(at + key.length()).stripLeading();
    long value = 0;
    for (int i = 0; i < rest.length() && Character.isDigit(rest.charAt(i)); i++) {
      value = value * 10 + Character.digit(rest.charAt(i), 10);
    }
    return value;
  }

  /** Empty if it cannot be read. A stream needs no direct buffer, and ignores interrupts. */
  static String read(Path file) {
    try (InputStream in = new FileInputStream(file.toFile())) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException | SecurityException absent) {
      return "";
    }
  }
}
