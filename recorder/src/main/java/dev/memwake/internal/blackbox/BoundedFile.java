package dev.memwake.internal.blackbox;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.ArrayList;
import java.util.List;

/**
 * The one writer of the file, which holds the newest chunks of a recording. It only appends whole
 * chunks or renames a new version into place, so a kill costs at most the chunk being written.
 */
final class BoundedFile {
  private final Path file;
  private final long mostBytes;
  private List<Chunk> kept = List.of();
  private long newestStart = Long.MIN_VALUE;
  private volatile boolean crowded;

  BoundedFile(Path file, long mostBytes) {
    this.file = file;
    this.mostBytes = mostBytes;
  }

  /** Where the next version of a file is put together. */
  static Path draftOf(Path file) {
    return file.resolveSibling("." + file.getFileName() + ".new");
  }

  /** Whether chunks have been dropped, or soon may be. */
  boolean isCrowded() {
    return crowded;
  }

  /**
   * Whether old chunks would give way to these, with no chunk at the end that can stand in for
   * them: one that fits, and was written while the file was known to be crowded.
   */
  synchronized boolean needsShortChunkAfter(List<Path> sources) {
    List<Chunk> fresh = newOf(sources);
    boolean needed =
        !fresh.isEmpty()
            && sizeOf(kept) + sizeOf(fresh) > mostBytes
            && (!crowded || fresh.get(fresh.size() - 1).size() > mostBytes / 2);
    crowded |= needed;
    return needed;
  }

  /**
   * Adds those of a recording's chunks that are new. The oldest give way if there is no room.
   *
   * @param sources files of one chunk each, oldest first
   */
  synchronized void add(List<Path> sources) throws IOException {
    List<Chunk> fresh = newOf(sources);
    if (fresh.isEmpty()) {
      return;
    }
    // Someone may have moved the file away or emptied it.
    boolean intact = file.toFile().length() == sizeOf(kept);
    List<Chunk> all = new ArrayList<>(intact ? kept : List.of());
    all.addAll(fresh);
    crowded |= sizeOf(all) > mostBytes / 4 || (!intact && !kept.isEmpty());
    if (intact && !kept.isEmpty() && sizeOf(all) <= mostBytes) {
      try {
        kept = write(file, kept, fresh);
      } catch (IOException diskFull) {
        // The last seconds are worth more than the first hours.
        crowded = true;
        replaceWith(newest(all, sizeOf(kept) / 2));
      }
    } else {
      replaceWith(sizeOf(all) <= mostBytes ? all : newest(all, mostBytes / 2));
    }
    newestStart = fresh.get(fresh.size() - 1).start();
  }

  /** Marks the recording as ended in order, which lets the next run write over it. */
  synchronized void markEnded() throws IOException {
    if (!kept.isEmpty() && file.toFile().length() == sizeOf(kept)) {
      Chunk last = kept.get(kept.size() - 1);
      try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
        out.seek(last.offset() + Chunk.FLAGS_OFFSET);
        out.write(last.flags() | Chunk.FINAL);
      }
    }
  }

  private List<Chunk> newOf(List<Path> sources) {
    List<Chunk> fresh = new ArrayList<>();
    for (int index = sources.size() - 1; index >= 0; index--) {
      Chunk chunk = Chunk.at(sources.get(index), 0);
      if (chunk == null || chunk.start() <= newestStart) {
        break;
      }
      fresh.add(0, chunk);
    }
    return fresh;
  }

  /** The last chunk has the last census, so it stays whatever its size. */
  private static List<Chunk> newest(List<Chunk> chunks, long room) {
    int from = chunks.size() - 1;
    for (long size = chunks.get(from).size();
        from > 0 && size + chunks.get(from - 1).size() <= room; ) {
      size += chunks.get(--from).size();
    }
    return chunks.subList(from, chunks.size());
  }

  private void replaceWith(List<Chunk> chunks) throws IOException {
    Path draft = draftOf(file);
    try {
      Files.deleteIfExists(draft);
      Files.createFile(draft);
      var permissions = Files.getFileAttributeView(file, PosixFileAttributeView.class);
      if (permissions != null && Files.exists(file)) {
        Files.setPosixFilePermissions(draft, permissions.readAttributes().permissions());
      }
      List<Chunk> written = write(draft, List.of(), chunks);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      kept = written.stream().map(chunk -> chunk.movedTo(file, chunk.offset())).toList();
    } catch (IOException noRename) {
      // The folder may be read-only or full, or the file a mount of its own. Each of these chunks
      // is at or after its new place, so they can be moved down inside the file.
      draft.toFile().delete();
      kept = List.of();
      kept = write(file, List.of(), chunks);
    }
  }

  /** Puts chunks behind those that a file keeps. If that fails, none of them stays. */
  private static List<Chunk> write(Path target, List<Chunk> keeping, List<Chunk> more)
      throws IOException {
    List<Chunk> written = new ArrayList<>(keeping);
    try (RandomAccessFile out = new RandomAccessFile(target.toFile(), "rw")) {
      long end = sizeOf(keeping);
      try {
        out.seek(end);
        for (Chunk chunk : more) {
          written.add(chunk.movedTo(target, out.getFilePointer()));
          chunk.copyTo(out);
        }
        end = out.getFilePointer();
      } finally {
        out.setLength(end);
      }
    }
    return written;
  }

  private static long sizeOf(List<Chunk> chunks) {
    return chunks.stream().mapToLong(Chunk::size).sum();
  }
}
