package dev.memwake.internal.process;

/**
 * One range of this process's memory, as Linux lists it.
 *
 * @param permissions such as {@code rw-p}
 * @param path that of its file, a name such as {@code [heap]}, or empty
 * @param resident its bytes that are in RAM
 * @param swapped its bytes that are in swap
 */
public record Mapping(
    long start, long end, String permissions, String path, long resident, long swapped, Use use) {

  /** What a mapping is for. */
  public enum Use {
    JAVA_HEAP,
    THREAD_STACK,
    FILE,
    /** The anonymous memory of malloc, of the JVM's insides, and of any mmap. */
    OTHER
  }

  public long size() {
    return end - start;
  }

  /** Whether the process may write it, and no other process sees what it writes. */
  public boolean isPrivateWritable() {
    return permissions.startsWith("rw") && permissions.endsWith("p");
  }
}
