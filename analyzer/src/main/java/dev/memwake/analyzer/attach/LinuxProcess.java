package dev.memwake.analyzer.attach;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What {@code /proc} says of a process. Asking sends it no signal. */
record LinuxProcess(long pid, Path folder) {
  static final Path PROC = Path.of("/proc");

  private static final int SIGQUIT_BIT = 1 << 2;

  static LinuxProcess of(long pid) {
    return new LinuxProcess(pid, PROC.resolve(Long.toString(pid)));
  }

  /** One line of its status, in words. There are none if the process is gone. */
  List<String> status(String name) {
    return text("status")
        .lines()
        .filter(line -> line.startsWith(name + ":"))
        .flatMap(line -> Stream.of(line.substring(name.length() + 1).strip().split("\\s+")))
        .toList();
  }

  boolean isAlive() {
    List<String> state = status("State");
    return !state.isEmpty() && !state.get(0).matches("[ZX]");
  }

  boolean isStopped() {
    return status("State").stream().limit(1).anyMatch(state -> state.equalsIgnoreCase("T"));
  }

  /** The effective one. */
  String userId() {
    return status("Uid").stream().skip(1).findFirst().orElse("");
  }

  long residentBytes() {
    return status("VmRSS").stream().limit(1).mapToLong(Long::parseLong).sum() << 10;
  }

  /** Its id in its own namespace. */
  String innerPid() {
    return status("NSpid").stream().reduce((outer, inner) -> inner).orElse(Long.toString(pid));
  }

  boolean catchesQuit() {
    return status("SigCgt").stream()
        .anyMatch(mask -> (Long.parseUnsignedLong(mask, 16) & SIGQUIT_BIT) != 0);
  }

  /** The kernel cuts a thread's name to 15 characters. */
  boolean hasThread(String shortName) {
    try (Stream<Path> threads = Files.list(folder.resolve("task"))) {
      return threads.anyMatch(
          thread -> text("task/" + thread.getFileName() + "/comm").strip().equals(shortName));
    } catch (IOException | UncheckedIOException gone) {
      return false;
    }
  }

  /** The path, as the process sees it, of a library with this name that it has loaded. */
  Optional<String> library(String name) {
    return text("maps")
        .lines()
        .map(line -> line.replace(" (deleted)", ""))
        .filter(line -> line.endsWith("/" + name))
        .map(line -> line.substring(line.indexOf('/')))
        .findFirst();
  }

  /** A file of the process's, by a path that this one can open. That is its own where it can be. */
  Path reach(String absolute) {
    Path direct = Path.of(absolute);
    Path throughRoot = folder.resolve("root" + absolute);
    try {
      return Files.isSameFile(direct, throughRoot) ? direct : throughRoot;
    } catch (IOException notInBoth) {
      return throughRoot;
    }
  }

  /** Empty if it cannot be read. */
  String text(String file) {
    try {
      return new String(Files.readAllBytes(folder.resolve(file)), StandardCharsets.UTF_8);
    } catch (IOException unreadable) {
      return "";
    }
  }
}
