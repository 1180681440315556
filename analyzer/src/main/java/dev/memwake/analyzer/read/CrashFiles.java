package dev.memwake.analyzer.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.memwake.analyzer.model.CrashLog;
import dev.memwake.analyzer.model.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Sorts the user's files into recordings and crash logs. A JVM that crashes leaves its recording
 * empty or unended, and writes {@code hs_err_pidN.jfr} and {@code hs_err_pidN.log}; any of the
 * three leads to the others.
 */
public final class CrashFiles {
  /** The crashing thread comes first in a log, and the class path after the memory map. */
  private static final int BYTES_READ = 8 << 20;

  private final List<Path> recordings = new ArrayList<>();
  private final List<CrashLog> named = new ArrayList<>();

  public CrashFiles(List<Path> paths) {
    List<Path> logs = new ArrayList<>();
    for (Path path : paths) {
      Optional<CrashLog> log = Recordings.isRecording(path) ? Optional.empty() : read(path);
      log.ifPresent(named::add);
      (log.isPresent() ? logs : recordings).add(inPlaceOfEmpty(path));
    }
    List.copyOf(recordings).forEach(this::addEmergencyRecording);
    if (recordings.isEmpty()) {
      for (int index = 0; index < logs.size(); index++) {
        recordings.add(recordingBeside(logs.get(index), named.get(index).pid()));
      }
    }
  }

  public List<Path> recordings() {
    return recordings;
  }

  /** The logs that the user named. */
  public List<CrashLog> named() {
    return named;
  }

  /** The log of this process, if it lies beside a recording or in a folder that was named. */
  public Optional<CrashLog> beside(long pid) {
    return recordings.stream()
        .map(path -> Files.isDirectory(path) ? path : folderOf(path))
        .flatMap(folder -> read(folder.resolve("hs_err_pid" + pid + ".log")).stream())
        .findFirst();
  }

  private static Optional<CrashLog> read(Path path) {
    if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
      return Optional.empty();
    }
    try (InputStream file = Files.newInputStream(path)) {
      String text = new String(file.readNBytes(BYTES_READ), UTF_8);
      return CrashLogParser.parse(text, LineNumbers.of(path, text));
    } catch (IOException e) {
      throw new Refusal(path + " cannot be read (" + e.getMessage() + ").");
    }
  }

  private static Path recordingBeside(Path log, long pid) {
    Path recording = log.resolveSibling("hs_err_pid" + pid + ".jfr");
    if (!Files.exists(recording)) {
      throw new Refusal(
          log
              + " is a crash log, and "
              + recording
              + " is not beside it. Name the recording too, or run again with"
              + " -javaagent:memwake.jar=file=leaks.jfr.");
    }
    return recording;
  }

  /** A process id recurs, above all in containers, but only its own JVM has a file's chunks. */
  private void addEmergencyRecording(Path file) {
    List<Path> beside = Files.isRegularFile(file) ? emergencyRecordingsBeside(file) : List.of();
    beside = beside.stream().filter(each -> !recordings.contains(each)).toList();
    if (!beside.isEmpty()) {
      Set<ChunkHeader.Identity> own =
          ChunkIndex.of(file).stream().map(ChunkHeader::identity).collect(Collectors.toSet());
      beside.stream()
          .filter(
              each ->
                  ChunkIndex.of(each).stream().map(ChunkHeader::identity).anyMatch(own::contains))
          .forEach(recordings::add);
    }
  }

  private static List<Path> emergencyRecordingsBeside(Path file) {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> left = Files.newDirectoryStream(folderOf(file), "hs_err_pid*.jfr")) {
      left.forEach(found::add);
    } catch (IOException unlisted) {
      found.clear();
    }
    return found;
  }

  /** A JVM makes its file as it starts, so only a crash after that can be its own. */
  private static Path inPlaceOfEmpty(Path path) {
    if (!Files.isRegularFile(path) || path.toFile().length() > 0) {
      return path;
    }
    List<Path> later = emergencyRecordingsBeside(path);
    later.removeIf(each -> each.toFile().lastModified() < path.toFile().lastModified());
    return later.size() == 1 ? later.get(0) : path;
  }

  private static Path folderOf(Path file) {
    return Objects.requireNonNullElse(file.getParent(), Path.of(""));
  }
}
