package dev.memwake.agent.runtime;

import dev.memwake.agent.weave.Call;
import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.BlockIndex;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Blocks that stay as C's allocator gave them. C may free them unseen, so they are never moved,
 * guarded or poisoned.
 *
 * <p>A freed one may still wait in the quarantine. While it does, nothing else can have its
 * address, so a second free of that address is surely a double free.
 */
public final class ForeignHeap {
  private final Ledger ledger;
  private final Quarantine quarantine;
  private final BlockIndex<Block> blocks = new BlockIndex<>();
  private final Set<String> sitesFreedInJava = ConcurrentHashMap.newKeySet();
  private final Set<String> linesFreedInC = ConcurrentHashMap.newKeySet();
  private volatile boolean inUse;

  private final class Block extends Entry {
    Block(Birth birth, long address) {
      super(birth, address);
    }

    /** A site whose blocks Java never frees, or a line whose blocks C has, may hand all to C. */
    @Override
    public boolean mayBeReleasedUnseen() {
      Stack stack = origin().stack();
      return linesFreedInC.contains(stack.siteFrame())
          || (origin().ownership() == Ownership.PROGRAM_OR_C
              && !sitesFreedInJava.contains(stack.site()));
    }

    @Override
    public boolean hasCleaner() {
      return !origin().blockType().isRawMemory();
    }
  }

  ForeignHeap(Recorder recorder) {
    this.ledger = recorder.ledger();
    this.quarantine = recorder.quarantine();
  }

  /** The live or quarantined block that the address is in. It takes no heap. */
  public @Nullable Entry find(long address) {
    return inUse ? blocks.find(address) : null;
  }

  /** Notes what C's allocator has just returned. Call it from inside an advice. */
  public void allocated(SourceContext context, BlockType type, long address, long size) {
    if (address != 0) {
      allocated(context.birth(type, size), address);
    }
  }

  /** The same, for a source that has noted the birth itself, or has passed the block over. */
  public @Nullable Entry allocated(@Nullable Birth birth, long address) {
    Block block = birth == null ? null : new Block(birth, address);
    writeOffAt(address);
    if (block != null) {
      writeOffAt(block.high() - 1);
      inUse = true;
      ledger.admit(block);
      blocks.add(block);
    }
    return block;
  }

  /**
   * The advice for a library's {@code free(long)}. The address may also be a guarded block's, as C
   * and {@code Unsafe} share one allocator.
   */
  public void interceptFree(SourceContext context, Call call, @Nullable LongConsumer freeLater) {
    if (context.allocations().free(context, call.longArgument(0), freeLater)) {
      call.returnInstead(null);
    }
  }

  /**
   * Notes a free that is about to happen. Returns true if the caller must skip it, since it is
   * refused or will be done later.
   *
   * @param freeLater frees an address on any thread, or is null if the free cannot be put off
   */
  public boolean free(SourceContext context, long address, @Nullable LongConsumer freeLater) {
    Block block = inUse ? blocks.find(address) : null;
    if (block == null || (block.address() != address && mayBeReused(block, address))) {
      return false;
    }
    Trace at = ledger.here();
    if (block.address() != address) {
      ledger.excuse(block);
      context.report(Fault.invalidFree(block, address, at));
      return true;
    }
    if (block.isOwnerCollected() && block.origin().ownership() == Ownership.PROGRAM) {
      ledger.reportLeak(block, Cause.CLEANER, null, HeldBy.NOTHING);
    }
    if (!ledger.release(block, at)) {
      context.report(Fault.doubleFree(block, at));
      return true;
    }
    if (block.origin().ownership() == Ownership.PROGRAM_OR_C) {
      sitesFreedInJava.add(block.origin().stack().site());
    }
    if (freeLater == null || block.size() > quarantine.budget()) {
      blocks.remove(block);
      return false;
    }
    quarantine.admit(
        () -> {
          // If the address has another block by now, C freed this one a second time.
          if (blocks.remove(block)) {
            freeLater.accept(address);
          }
        },
        block.size());
    return true;
  }

  /**
   * Notes a {@code realloc} that is about to happen. The old block ends first, since its address
   * may go to another thread at once. Returns true if it had been freed, and must not be passed on.
   */
  public boolean beginRealloc(SourceContext context, long address) {
    return free(context, address, null);
  }

  /** The address has come round again, so C freed the block that had it. */
  private void writeOffAt(long address) {
    Block stale = inUse ? blocks.find(address) : null;
    if (stale != null && blocks.remove(stale) && ledger.writeOff(stale)) {
      linesFreedInC.add(stale.origin().stack().siteFrame());
    }
  }

  /** Whether C may have freed the block unseen, and another may begin at this address in it. */
  private static boolean mayBeReused(Block block, long address) {
    return block.isLive()
        && (block.mayBeReleasedUnseen() || block.origin().isEstimated())
        && address % Long.BYTES == 0;
  }
}
