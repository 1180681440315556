package dev.memwake.analyzer.cli;

import dev.memwake.analyzer.command.Command;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.format.Packages;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The recordings of the command after {@code --}. They are deleted at the close. */
final class CommandRecording implements AutoCloseable {
  private final Interrupt interrupt = new Interrupt();
  private final Command command;

  CommandRecording(List<String> words, Terminal terminal) throws IOException {
    this.command = new Command(words, interrupt::hasCome, terminal::note);
  }

  Command.Result make(
      RecordOptions options, Packages packages, List<Path> suppressions, boolean outputToError)
      throws IOException, InterruptedException {
    // Each JVM of a build has a working folder of its own.
    List<String> agentOptions =
        options.agentOptions(packages).stream().map(CommandRecording::withAbsolutePath).toList();
    interrupt.listen();
    Command.Result result = command.run(agentOptions, suppressions, outputToError);
    Path save = options.save();
    if (save != null) {
      join(result.recordings(), save);
    }
    return result;
  }

  @Override
  public void close() throws IOException {
    interrupt.stopListening();
    command.close();
  }

  /** A recording is a series of chunks, so several make one. */
  private static void join(List<Path> recordings, Path file) {
    try (OutputStream out = Files.newOutputStream(file)) {
      for (Path recording : recordings) {
        Files.copy(recording, out);
      }
    } catch (IOException e) {
      throw new Refusal(file + " cannot be written (" + e + "). Check the place and its room.");
    }
  }

  private static String withAbsolutePath(String option) {
    String[] parts = option.split("\\s*=\\s*", 2);
    return parts.length == 2 && List.of("handles", "holders").contains(parts[0])
        ? parts[0] + "=" + Path.of(parts[1]).toAbsolutePath()
        : option;
  }
}
