package dev.memwake.agent.attach;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ownership;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Objects that have one block each, and a field that says whether it has been released.
 *
 * @param className the end of the name of their class or of a superclass, so that a relocated copy
 *     matches too
 */
record HandleFinder(
    String source, String className, Ownership ownership, Size size, EarlierBlocks.Check check)
    implements EarlierBlocks.Finder {

  private static final Size UNKNOWN = handle -> Entry.UNKNOWN_SIZE;

  interface Size {
    long of(Object handle) throws Throwable;
  }

  static List<HandleFinder> all() {
    FieldReader stream = new FieldReader("zsRef");
    FieldReader address = new FieldReader("address");
    FieldReader ledger = new FieldReader("owningLedger");
    FieldReader owning = new FieldReader("owningHandle_");
    FieldReader peer = new FieldReader("peer");
    FieldReader size = new FieldReader("size");
    EarlierBlocks.Check hasStream =
        codec -> stream.orNull(codec) != null && (long) address.of(stream.of(codec)) != 0;
    return List.of(
        new HandleFinder("zlib", "java.util.zip.Inflater", Ownership.PROGRAM, UNKNOWN, hasStream),
        new HandleFinder("zlib", "java.util.zip.Deflater", Ownership.PROGRAM, UNKNOWN, hasStream),
        new HandleFinder(
            "arrow",
            "apache.arrow.memory.AllocationManager",
            Ownership.PROGRAM,
            HandleFinder::arrowSize,
            block -> ledger.orNull(block) != null),
        new HandleFinder(
            "rocksdb",
            "rocksdb.AbstractImmutableNativeReference",
            Ownership.PROGRAM,
            UNKNOWN,
            handle -> owning.orNull(handle) instanceof AtomicBoolean open && open.get()),
        new HandleFinder(
            "jna",
            "com.sun.jna.Memory",
            Ownership.GC,
            memory -> (long) size.of(memory),
            memory ->
                (long) peer.of(memory) != 0
                    && !memory.getClass().getName().endsWith("$SharedMemory")));
  }

  @Override
  public boolean knows(Class<?> type) {
    Class<?> ancestor = type;
    while (ancestor != null && !ancestor.getName().endsWith(className)) {
      ancestor = ancestor.getSuperclass();
    }
    return ancestor != null;
  }

  @Override
  public void admit(EarlierBlocks.Owner owner) throws Throwable {
    if (check.isOpen(owner.object)) {
      BlockType type = BlockType.object(source, owner.object.getClass(), ownership);
      owner.admit(type, size.of(owner.object), check);
    }
  }

  /** Each kind of allocation keeps its size in a field of its own. */
  private static long arrowSize(Object block) throws Throwable {
    MethodType getter = MethodType.methodType(long.class);
    return (long)
        UnsafeAccess.lookup().findVirtual(block.getClass(), "getSize", getter).invoke(block);
  }
}
