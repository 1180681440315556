package dev.memwake.agent.source.malloc;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * One range of this process's memory, as Linux lists it.
 *
 * @param path that of its file, a name such as {@code [heap]}, or empty
 */
record Mapping(long start, long end, boolean writable, String path) {
  static List<Mapping> all() throws IOException {
    List<Mapping> mappings = new ArrayList<>();
    // Not by a channel, which would take a direct buffer and give way to an interrupt.
    try (InputStream maps = new FileInputStream("/proc/self/maps")) {
      new String(maps.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .forEach(line -> mappings.add(parse(line)));
    }
    return mappings;
  }

  boolean isOfFile() {
    return path.startsWith("/");
  }

  private static Mapping parse(String line) {
    String[] columns = line.split(" +", 6);
    String[] range = columns[0].split("-", 2);
    return new Mapping(
        Long.parseUnsignedLong(range[0], 16),
        Long.parseUnsignedLong(range[1], 16),
        columns[1].equals("rw-p"),
        columns.length > 5 ? columns[5] : "");
  }
}
