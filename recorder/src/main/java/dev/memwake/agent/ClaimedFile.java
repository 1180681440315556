package dev.memwake.agent;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/**
 * The file of {@code file=}, claimed until this process ends. If another process has the one that
 * is wanted, it is one beside that, with this process's id in its name.
 *
 * <p>The claim is a lock on a hidden file. A lock on the recording itself would be lost as soon as
 * JFR closed a descriptor of it, or a new version was renamed over it. The system drops the lock
 * however the process ends, so a hidden file that a killed process left claims nothing.
 */
record ClaimedFile(Path wanted, Path path) {
  private static final int MOST_NAMES = 100;

  /** A channel that was collected would be closed, and lose its lock. */
  @SuppressWarnings("UnusedVariable")
  private static volatile @Nullable FileChannel held;

  /** In the name, {@code %p} stands for the process id. */
  static ClaimedFile claim(String name) throws IOException {
    Path wanted = Path.of(name.contains("%p") ? name.replace("%p", pid()) : name).toAbsolutePath();
    if (Files.exists(wanted) && !Files.isRegularFile(wanted)) {
      // A device or a pipe has nothing to write over.
      return new ClaimedFile(wanted, wanted);
    }
    // Processes in containers can share a folder and have the same id.
    for (int attempt = 0; attempt < MOST_NAMES; attempt++) {
      Path path =
          attempt == 0 ? wanted : beside(wanted, attempt == 1 ? pid() : pid() + "-" + attempt);
      if (tryClaim(path)) {
        return new ClaimedFile(wanted, path);
      }
    }
    throw new IOException("other processes are recording to it");
  }

  /** Puts the suffix before the extension, so that a pattern such as {@code *.jfr} still fits. */
  static Path beside(Path file, String suffix) {
    String name = file.getFileName().toString();
    int end = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    return file.resolveSibling(name.substring(0, end) + "-" + suffix + name.substring(end));
  }

  private static boolean tryClaim(Path file) throws IOException {
    Path real = Files.exists(file) ? file.toRealPath() : file;
    Path lock = real.resolveSibling("." + real.getFileName() + ".lock");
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

  private static String pid() {
    return Long.toString(ProcessHandle.current().pid());
  }
}
