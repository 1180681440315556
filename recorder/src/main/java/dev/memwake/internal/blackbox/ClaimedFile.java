package dev.memwake.internal.blackbox;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The file of {@code file=}, claimed until this process ends. If another process has the one that
 * is wanted, it is one beside that, with this process's id in its name.
 *
 * <p>The claim is a lock on a hidden file. A lock on the recording itself would be lost as soon as
 * JFR closed a descriptor of it, or a new version was renamed over it. The system drops the lock
 * however the process ends, so a hidden file that a killed process left claims nothing.
 */
record ClaimedFile(FileName name, Path wanted, Path path) {
  private static final int MOST_NAMES = 100;

  /** A channel that was collected would be closed, and lose its lock. */
  @SuppressWarnings("UnusedVariable")
  private static volatile @Nullable FileChannel held;

  static ClaimedFile claim(FileName name) throws IOException {
    long pid = ProcessHandle.current().pid();
    Path wanted = name.expand(pid, Instant.now());
    ClaimedFile first = new ClaimedFile(name, wanted, wanted);
    if (first.isDevice() || tryClaim(wanted)) {
      return first;
    }
    // Processes in containers can share a folder and have the same id.
    for (int attempt = 1; attempt < MOST_NAMES; attempt++) {
      Path path = FileName.beside(wanted, pid + (attempt == 1 ? "" : "-" + attempt));
      if (tryClaim(path)) {
        return new ClaimedFile(name, wanted, path);
      }
    }
    throw new IOException("other processes are recording to it");
  }

  /** A device or a pipe has nothing to write over. */
  boolean isDevice() {
    return Files.exists(path) && !Files.isRegularFile(path);
  }

  Path folder() {
    return Objects.requireNonNull(path.getParent());
  }

  static Path lockOf(Path file) {
    return file.resolveSibling("." + file.getFileName() + ".lock");
  }

  /** Whether another process claimed the file, and died. */
  static boolean isAbandoned(Path file) {
    try (FileChannel channel =
        FileChannel.open(lockOf(file), StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
      return channel.tryLock() != null;
    } catch (IOException neverClaimed) {
      return false;
    }
  }

  private static boolean tryClaim(Path file) throws IOException {
    Path real = Files.exists(file) ? file.toRealPath() : file;
    Path lock = lockOf(real);
    try {
      return tryLock(lock);
    } catch (IOException noLockThere) {
      if (Files.exists(lock) && !Files.isWritable(lock)) {
        // It is another user's, who may be recording.
        return false;
      }

      // The file may be writable in a folder that is not, or on a file system with no locks.
      String name = ".memwake-" + Integer.toHexString(real.hashCode()) + ".lock";
      return tryLock(Path.of(System.getProperty("java.io.tmpdir"), name));
    }
  }

  private static boolean tryLock(Path lock) throws IOException {
    lock.toFile().createNewFile();
    Object identity = identityOf(lock);
    FileChannel channel =
        FileChannel.open(
            lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    boolean locked = false;
    try {
      // A process that is ending deletes its file before the system drops its lock.
      locked = channel.tryLock() != null && identity != null && identity.equals(identityOf(lock));
    } finally {
      if (!locked) {
        channel.close();
      }
    }
    if (locked) {
      held = channel;
      // The JDK does this after the shutdown hooks, in one of which JFR writes the recording.
      lock.toFile().deleteOnExit();
    }
    return locked;
  }

  /** Null if the file is gone. */
  private static @Nullable Object identityOf(Path file) throws IOException {
    try {
      Object key = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
      return key == null ? file : key;
    } catch (NoSuchFileException deleted) {
      return null;
    }
  }
}
