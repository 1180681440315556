package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Refusal;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the user's files and folders into recordings, each with the time at which it starts. */
final class Inputs {
  private static final Pattern RECORDING_NAME =
      Pattern.compile("(?i)[^.].*\\.jfr(\\.(gz|zip|lz4|part|\\d+))?");

  /**
   * A file, and the next chunk to read from it.
   *
   * @param open null until its turn comes, since a repository may hold thousands of files
   */
  record Cursor(Path path, ChunkHeader header, @Nullable ChunkFile open) {}

  private final Consumer<Gap> gaps;
  private final List<Cursor> cursors = new ArrayList<>();

  private Inputs(Consumer<Gap> gaps) {
    this.gaps = gaps;
  }

  static List<Cursor> find(List<Path> paths, Consumer<Gap> gaps) {
    var inputs = new Inputs(gaps);
    for (Path path : paths) {
      if (path.equals(Recordings.STANDARD_INPUT)) {
        inputs.addStandardInput();
      } else if (Files.isDirectory(path)) {
        inputs.addFolder(path);
      } else if (!inputs.add(path)) {
        throw notARecording(path);
      }
    }
    return inputs.cursors;
  }

  private void addStandardInput() {
    if (!add(Recordings.STANDARD_INPUT, true)) {
      throw new Refusal(
          "Standard input holds no JFR recording. Pipe one in, as in cat leaks.jfr | analyzer -.");
    }
  }

  private void addFolder(Path folder) {
    List<Path> files;
    try {
      files = filesUnder(folder);
    } catch (IOException e) {
      throw new Refusal(
          "The folder " + folder + " cannot be listed (" + e.getMessage() + "). Name the files.");
    }
    boolean any = false;
    for (Path file : files) {
      boolean named = RECORDING_NAME.matcher(file.getFileName().toString()).matches();
      boolean recording = (named || Files.isReadable(file)) && add(file, named);
      if (named && !recording) {
        gaps.accept(isEmpty(file) ? Damage.unfinished(file) : Damage.corrupt(file, 0));
      }
      any |= recording;
    }
    if (!any) {
      throw new Refusal(
          "The folder "
              + folder
              + " holds no recording. Name a .jfr file, or a JVM's repository folder.");
    }
  }

  /** Links are followed, except one that leads back to a folder above it. */
  private static List<Path> filesUnder(Path folder) throws IOException {
    Set<Path> files = new TreeSet<>();
    Files.walkFileTree(
        folder,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof FileSystemLoopException) {
              return FileVisitResult.CONTINUE;
            }
            throw e;
          }
        });
    return List.copyOf(files);
  }

  private boolean add(Path path) {
    if (!Files.exists(path)) {
      throw new Refusal(
          path
              + " does not exist. Check the name; without file=, a JVM writes its recording only when it"
              + " exits or on jcmd PID JFR.dump.");
    }
    return add(path, true);
  }

  /** Returns false if the file is not a recording. Damage counts only if it should be one. */
  private boolean add(Path path, boolean expected) {
    if (!path.equals(Recordings.STANDARD_INPUT) && !Files.isReadable(path)) {
      throw new Refusal(path + " may not be read by this user. Check its permissions.");
    }
    try {
      var file = new ChunkFile(path, gaps);
      boolean keepOpen = false;
      try {
        ChunkHeader header = file.first();
        if (header != null) {
          keepOpen = !file.canBeReopened();
          cursors.add(new Cursor(path, header, keepOpen ? file : null));
        }
        return header != null;
      } finally {
        if (!keepOpen) {
          file.close();
        }
      }
    } catch (IOException | IllegalArgumentException e) {
      if (expected) {
        gaps.accept(e instanceof EOFException ? Damage.cut(path) : Damage.corrupt(path, 0));
      }
      return expected;
    }
  }

  private static Refusal notARecording(Path path) {
    if (isEmpty(path)) {
      return new Refusal(
          path
              + " is empty: its JVM is still running, or was killed. Run jcmd PID JFR.dump, or"
              + " name the JVM's repository folder (under java.io.tmpdir).");
    }
    return new Refusal(
        path
            + " is not a JFR recording. Name the file that file=, -XX:StartFlightRecording:filename= or"
            + " jcmd PID JFR.dump wrote.");
  }

  private static boolean isEmpty(Path path) {
    return Files.isRegularFile(path) && path.toFile().length() == 0;
  }
}
