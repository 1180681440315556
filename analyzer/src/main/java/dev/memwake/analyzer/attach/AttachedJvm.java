package dev.memwake.analyzer.attach;

import dev.memwake.analyzer.model.Refusal;
import dev.memwake.format.AttachFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A JVM that is recording for this analyzer. It stops when this is closed, or the analyzer dies.
 */
public final class AttachedJvm implements AutoCloseable {
  private static final long POLL_MILLIS = 20;

  /** The agent reads the loaded classes and searches the heap before it answers. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final String HANDLES = "handles=";

  private final LinuxProcess target;
  private final Path folder;
  private final List<FileChannel> open = new ArrayList<>();
  private final Consumer<String> notes;
  private final StringBuilder unread = new StringBuilder();

  // These are held open, since the agent deletes the folder, and a container may go with its files.
  private final FileChannel lock;
  private final FileChannel replies;
  private final FileChannel recording;

  private @Nullable Path repository;

  private AttachedJvm(LinuxProcess target, Path folder, Consumer<String> notes) throws IOException {
    this.target = target;
    this.folder = folder;
    this.notes = notes;
    this.lock = create(AttachFolder.LOCK);
    this.replies = create(AttachFolder.REPLIES);
    this.recording = create(AttachFolder.RECORDING);
  }

  /**
   * Returns once the JVM is recording.
   *
   * @param options the agent's, each as {@code name=value}
   * @param notes hears what the agent has to tell the user
   * @throws Refusal with the cause and the remedy
   */
  public static AttachedJvm attach(long pid, List<String> options, Consumer<String> notes)
      throws InterruptedException {
    Preflight.requireLinux();
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new Refusal("--pid needs the module jdk.attach. Set JAVA_HOME to a whole JDK.");
    }
    LinuxProcess target = LinuxProcess.of(pid);
    Preflight.check(target, LinuxProcess.of(ProcessHandle.current().pid()).userId());
    AttachedJvm jvm = null;
    try {
      jvm =
          new AttachedJvm(
              target, Files.createTempDirectory(target.reach("/tmp"), "memwake-"), notes);
      jvm.start(options);
      AttachedJvm started = jvm;
      jvm = null;
      return started;
    } catch (IOException e) {
      throw new Refusal(
          "The /tmp of process "
              + pid
              + " cannot be written ("
              + e.getMessage()
              + "). An attach"
              + " needs that, so mount a writable one.");
    } finally {
      if (jvm != null) {
        jvm.close();
      }
    }
  }

  public boolean isAlive() {
    return target.isAlive();
  }

  /** The folder to which JFR is writing, about once a second. */
  public Path repository() {
    return Objects.requireNonNull(repository);
  }

  /** Stops the recording, and copies it to the file. */
  public void finish(Path file) throws InterruptedException {
    try {
      lock.close();
      boolean answered = await(AttachFolder.DONE) != null;
      if (!answered) {
        notes.accept("Process " + target.pid() + " ended while it was recorded.");
      }
      try (OutputStream copy = Files.newOutputStream(file)) {
        if (recording.size() > 0) {
          Channels.newInputStream(recording).transferTo(copy);
        } else {
          salvage(copy);
        }
      }
    } catch (IOException e) {
      throw new Refusal("The recording cannot be saved (" + e + "). Check the place and its room.");
    }
  }

  @Override
  public void close() {
    for (FileChannel channel : open) {
      try {
        channel.close();
      } catch (IOException nothingWritten) {
        // The files are about to be deleted.
      }
    }
    AttachFolder.delete(folder.toFile());
  }

  private void start(List<String> options) throws IOException, InterruptedException {
    lock.lock();
    List<String> passed = new ArrayList<>();
    for (String option : options) {
      passed.add(option.startsWith(HANDLES) ? handles(option.substring(HANDLES.length())) : option);
    }
    Files.writeString(folder.resolve(AttachFolder.OPTIONS), String.join(",", passed));
    AgentLoader.load(target, share(AgentLoader.jar()), innerFolder());
    String started = await(AttachFolder.STARTED);
    if (started == null) {
      throw new Refusal("Process " + target.pid() + " ended during the attach. " + Preflight.LIST);
    }
    repository = target.reach(started);
  }

  private String handles(String name) throws IOException {
    Path file = Path.of(name).toAbsolutePath();
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new Refusal(HANDLES + name + " cannot be read. Name a file that exists.");
    }
    return HANDLES + share(file);
  }

  /** The path by which the target can read a file. It gets a copy if it has other mounts. */
  private String share(Path file) throws IOException {
    if (target.reach(file.toString()).equals(file)) {
      return file.toString();
    }
    String name = "copy-of-" + file.getFileName();
    Files.copy(file, folder.resolve(name));
    return innerFolder() + "/" + name;
  }

  private String innerFolder() {
    return "/tmp/" + folder.getFileName();
  }

  /** Returns the rest of the reply that starts with this word, or null if the process ends. */
  private @Nullable String await(String word) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (System.nanoTime() - deadline < 0) {
      boolean alive = target.isAlive();
      String line = nextReply();
      if (line == null && !alive) {
        return null;
      } else if (line == null) {
        Thread.sleep(POLL_MILLIS);
      } else if (line.startsWith(word)) {
        return line.substring(word.length());
      } else if (line.startsWith(AttachFolder.NOTE)) {
        notes.accept(line.substring(AttachFolder.NOTE.length()));
      } else {
        String cause = line.replaceFirst("^" + AttachFolder.REFUSED, "");
        throw new Refusal("Process " + target.pid() + " was not recorded. " + cause);
      }
    }
    throw AgentLoader.silent(target);
  }

  private @Nullable String nextReply() throws IOException {
    byte[] more = Channels.newInputStream(replies).readAllBytes();
    unread.append(new String(more, StandardCharsets.UTF_8));
    int end = unread.indexOf("\n");
    String line = end < 0 ? null : unread.substring(0, end);
    unread.delete(0, end + 1);
    return line;
  }

  /** A JVM that was killed wrote no recording, but its repository has all but the last second. */
  private void salvage(OutputStream copy) throws IOException {
    List<Path> chunks = List.of();
    if (Files.isDirectory(repository())) {
      try (Stream<Path> files = Files.list(repository())) {
        chunks = files.filter(file -> file.toString().endsWith(".jfr")).sorted().toList();
      }
    }
    if (chunks.isEmpty()) {
      throw new Refusal(
          "Process "
              + target.pid()
              + " left no recording. It was killed with its container, or"
              + " its /tmp is full. Attach earlier, with a shorter --duration.");
    }
    for (Path chunk : chunks) {
      Files.copy(chunk, copy);
    }
  }

  private FileChannel create(String name) throws IOException {
    FileChannel channel =
        FileChannel.open(
            folder.resolve(name),
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE);
    open.add(channel);
    return channel;
  }
}
