package dev.memwake.internal.search;

import dev.memwake.format.MallocFrames;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Origins;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.process.Jvm;
import dev.memwake.internal.process.Mapping;
import dev.memwake.internal.process.Mappings;
import dev.memwake.internal.search.ReferencePath.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks in native memory for the addresses that the heap does not have: first in the blocks that
 * were found, as in an off-heap list, and then everywhere else. A block that is still missing is
 * never read, so that lost blocks do not vouch for each other.
 */
final class NativeScan implements AutoCloseable {
  private static final ReferencePath ELSEWHERE =
      new ReferencePath(Root.NATIVE_MEMORY, "native memory");

  private final SearchTargets targets;
  private final HeapWalker walker;
  private final InnerPointers inner;

  /** A block is read again if its path gets better, since what it leads to shares that path. */
  private final BitSet unread = new BitSet();

  /** No entry below this index is unread. */
  private int lowestUnread;

  private @Nullable NativeReader reader;

  /**
   * Memory that is being read, and the path that it gives to the blocks it points to.
   *
   * @param sure false if a better path to this memory may yet turn up
   * @param onlyOfC whether it counts only for the blocks that C made for itself
   */
  private record Place(ReferencePath path, int holder, boolean sure, boolean onlyOfC) {}

  NativeScan(SearchTargets targets, HeapWalker walker, InnerPointers inner) {
    this.inner = inner;
    this.targets = targets;
    this.walker = walker;
  }

  /** Reads each block that has a path, and those that they lead to. */
  void inFoundBlocks() throws IOException {
    for (int index = 0; index < targets.entries.size(); index++) {
      unread.set(index, targets.pathTo(index) != null);
    }
    follow();
  }

  /** Reads the other live blocks. One that is sought by its address is lost unless it was found. */
  void inOtherBlocks(Origins origins) throws IOException {
    for (Origin origin : origins.all()) {
      for (Entry entry : origin.liveEntries()) {
        int index = targets.untaggedAt(entry.address());
        if (index < 0 && targets.missesAddresses()) {
          readBlock(entry, new Place(ELSEWHERE, 0, false, false));
        }
      }
    }
    follow();
  }

  /** Reads all that the process can write, but for the Java heap, where the ledger is. */
  void inUntrackedMemory() throws IOException {
    Mappings.Range heap = new Jvm(Objects.requireNonNull(UnsafeAccess.trustedLookup())).heapRange();
    List<Mapping> mappings = Mappings.withoutSizes(heap);
    if (mappings.stream().noneMatch(mapping -> mapping.use() == Mapping.Use.JAVA_HEAP)) {
      throw new IOException("the JVM does not say where its heap is");
    }
    List<Mapping> others = new ArrayList<>();
    try (ResidentPages pages = new ResidentPages()) {
      Mapping before = null;
      for (Mapping mapping : mappings) {
        if (mapping.isPrivateWritable() && mapping.use() != Mapping.Use.JAVA_HEAP) {
          String library = libraryOf(mapping, before);
          if (library == null) {
            others.add(mapping);
          } else {
            String text = "the static data of " + library;
            readMapping(mapping, new ReferencePath(Root.LIBRARY_DATA, text), pages);
          }
          before = mapping;
        }
      }
      for (Mapping mapping : others) {
        readMapping(mapping, ELSEWHERE, pages);
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
    }
  }

  /** A library's zeroed data follows the rest of it, and has no name. */
  private static @Nullable String libraryOf(Mapping mapping, @Nullable Mapping before) {
    boolean follows = before != null && before.end() == mapping.start() && mapping.path().isEmpty();
    Mapping file = before != null && follows ? before : mapping;
    // The JDK's libraries keep no block of the program's, but their tables can look as if.
    return file.use() == Mapping.Use.FILE
            && !file.path().startsWith(System.getProperty("java.home") + "/lib/")
        ? MallocFrames.fileName(file.path())
        : null;
  }

  private void readMapping(Mapping mapping, ReferencePath path, ResidentPages pages)
      throws IOException {
    // C's thread-locals lie in the stacks. So does each address that Java code once had.
    Place place = new Place(path, 0, true, mapping.use() == Mapping.Use.THREAD_STACK);
    LongConsumer note = word -> note(word, place);
    for (Mappings.Range range : pages.in(mapping)) {
      List<Entry> inside = new ArrayList<>();
      targets.forEachIn(
          range.start(), range.end(), index -> inside.add(targets.entries.get(index)));
      long from = range.start();
      for (Entry block : inside) {
        readRange(from, block.address(), note);
        from = Math.max(from, block.high());
      }
      readRange(from, range.end(), note);
    }
    follow();
  }

  private void follow() throws IOException {
    while (targets.missesAddresses()) {
      int index = unread.nextSetBit(lowestUnread);
      if (index < 0) {
        return;
      }
      lowestUnread = index;
      unread.clear(index);
      Entry block = targets.entries.get(index);
      ReferencePath path = Objects.requireNonNull(targets.pathTo(index));
      // What one block of a C library leads to is that library's business, and no pile of Java's.
      boolean leavesJava = block.isBornInC() && path.root() != Root.LIBRARY_DATA;
      boolean isPools = block.origin().ownership() == Ownership.LIBRARY;
      ReferencePath onward = leavesJava || isPools ? ELSEWHERE : path;
      readBlock(block, new Place(onward, targets.holderOf(index), !targets.isSought(index), false));
    }
  }

  private void readBlock(Entry block, Place place) throws IOException {
    walker.checkBudget();
    LongConsumer note = word -> note(word, place);
    if (block instanceof GuardedBlock guarded) {
      guarded.readWords(note);
    } else if (block.address() != 0 && !block.origin().blockType().source().equals("mapping")) {
      readRange(block.address(), block.address() + block.size(), note);
    }
  }

  private void readRange(long from, long to, LongConsumer note) throws IOException {
    if (to - from >= Long.BYTES && targets.missesAddresses()) {
      if (reader == null) {
        reader = new NativeReader();
      }
      reader.forEachWord(from, to, note);
    }
  }

  private void note(long word, Place place) {
    int index = targets.at(word);
    if (index >= 0 && givesNewPath(word, index, place)) {
      unread.set(index);
      lowestUnread = Math.min(lowestUnread, index);
    }
  }

  private boolean givesNewPath(long word, int index, Place place) {
    Entry block = targets.entries.get(index);
    ReferencePath path = place.path();
    // A library may keep a stale pointer into memory that has since become part of this block.
    if (path != ELSEWHERE && (path.root() != Root.LIBRARY_DATA || word == block.address())) {
      return place.sure()
          ? targets.found(index, path, place.holder())
          : targets.foundForNow(index, path, place.holder());
    }
    return (block.isBornInC() || !place.onlyOfC())
        && !isOfAFreeChunk(word, block)
        && inner.believes(word, block)
        && targets.foundForNow(index, ELSEWHERE, place.holder());
  }

  /**
   * glibc's pointer to a free chunk can be to the last word of the block before it. That is
   * aligned, unlike the pointer to the text of a short C++ string, which is there too.
   */
  private static boolean isOfAFreeChunk(long word, Entry block) {
    return word != block.address()
        && word % (2 * Long.BYTES) == 0
        && word >= block.address() + block.size() - Long.BYTES;
  }
}
