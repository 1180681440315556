package dev.memwake.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** How a child process ended, and what it printed. */
public record Outcome(int status, String out, String err) {
  private static final int HANG_MINUTES = 5;

  public static Outcome of(Path folder, Object... command) {
    return of(folder, Map.of(), List.of(command));
  }

  /** Runs a command to its end, with these variables added to its environment. */
  public static Outcome of(Path folder, Map<String, String> environment, List<?> command) {
    try {
      Path out = Files.createTempFile("memwake", ".out");
      Path err = Files.createTempFile("memwake", ".err");
      try {
        var builder =
            new ProcessBuilder(command.stream().map(Object::toString).toList())
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        builder.environment().putAll(environment);
        Process process = builder.start();
        if (!process.waitFor(HANG_MINUTES, TimeUnit.MINUTES)) {
          process.descendants().forEach(ProcessHandle::destroyForcibly);
          process.destroyForcibly();
          throw new AssertionError(command + " hung after printing:\n" + Files.readString(err));
        }
        return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
      } finally {
        Files.delete(out);
        Files.delete(err);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
