package dev.memwake.agent.allocation;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.BlockIndex;
import dev.memwake.internal.heap.MemoryBlock;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.Arrays;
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
  private static final long[] NO_FUNCTIONS = {};
  private static final int MOST_FUNCTIONS = 16;
  private static final int MOST_SIZES = 1024;

  private final Ledger ledger;
  private final Quarantine quarantine;
  private final PoolQuarantines pooled;
  private final BlockIndex<Block> blocks = new BlockIndex<>();
  private final Set<String> sitesFreedInJava = ConcurrentHashMap.newKeySet();
  private final Set<Long> sizesFreedInJava = ConcurrentHashMap.newKeySet();
  private final Set<String> linesFreedInC = ConcurrentHashMap.newKeySet();

  /** The C functions that left a block of a site for Java to free, and so do not take them over. */
  private final Set<Loan> loans = ConcurrentHashMap.newKeySet();

  private volatile boolean inUse;

  /** Not a record, whose {@code equals} would be linked inside a hook. */
  private static final class Loan {
    private final String site;
    private final long function;

    Loan(String site, long function) {
      this.site = site;
      this.function = function;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Loan loan && function == loan.function && site.equals(loan.site);
    }

    @Override
    public int hashCode() {
      return 31 * site.hashCode() + Long.hashCode(function);
    }
  }

  private final class Block extends MemoryBlock {
    /** The C functions that it has been given to, in the order in which each first had it. */
    private volatile long[] functions = NO_FUNCTIONS;

    private volatile long lastFunction;

    Block(Birth birth, long address) {
      super(birth, address);
    }

    /** A race may lose a function, which only makes a later verdict more cautious. */
    void giveTo(long function) {
      lastFunction = function;
      long[] known = functions;
      for (long each : known) {
        if (each == function) {
          return;
        }
      }
      if (known.length < MOST_FUNCTIONS) {
        long[] more = Arrays.copyOf(known, known.length + 1);
        more[known.length] = function;
        functions = more;
      }
    }

    void noteFreeInJava() {
      if (!sizesFreedInJava.contains(size()) && sizesFreedInJava.size() < MOST_SIZES) {
        sizesFreedInJava.add(size());
      }
      if (origin().ownership() == Ownership.PROGRAM_OR_C) {
        sitesFreedInJava.add(origin().stack().site());
      }
      for (long function : functions) {
        loans.add(new Loan(origin().stack().site(), function));
      }
    }

    /**
     * A site whose blocks Java never frees, or a line whose blocks C has, may hand all to C. So may
     * a function that no freed block of the site was given to.
     */
    @Override
    public boolean mayBeReleasedUnseen() {
      Stack stack = origin().stack();
      return linesFreedInC.contains(stack.siteFrame())
          || (functions.length > 0 && !loans.contains(new Loan(stack.site(), lastFunction)))
          || (origin().ownership() == Ownership.PROGRAM_OR_C
              && !sitesFreedInJava.contains(stack.site()));
    }
  }

  ForeignHeap(Recorder recorder, PoolQuarantines pooled) {
    this.pooled = pooled;
    this.ledger = recorder.ledger();
    this.quarantine = recorder.quarantine();
    ledger
        .stacks()
        .whenUnloaded(
            gone -> {
              sitesFreedInJava.removeIf(gone::haveSite);
              linesFreedInC.removeIf(gone::haveSite);
              loans.removeIf(loan -> gone.haveSite(loan.site));
            });
  }

  /** The live or quarantined block that the address is in. It takes no heap. */
  public @Nullable Entry find(long address) {
    return inUse ? blocks.find(address) : null;
  }

  /** Notes what C's allocator has just returned. Call it from inside an advice. */
  public void allocated(SourceContext context, BlockType type, long address, long size) {
    if (address != 0) {
      allocated(context.births().birth(type, size), address);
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
   * Notes that a C function, known by any number of its own, is given this address. It takes no
   * stack and loads no class, so it may be called from outside an advice.
   */
  public void givenTo(long function, long address) {
    Block block = inUse ? blocks.find(address) : null;
    if (block != null && block.address() == address) {
      block.giveTo(function);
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
    if (block == null) {
      return false;
    }
    if (block.address() != address && mayBeReused(block, address)) {
      // What is known of the block's site is enough for a finding, but not to refuse a free.
      if (!block.mayBeReleasedUnseen() && !block.origin().isEstimated()) {
        ledger.noteRefusedRelease(block);
        ledger.findings().report(Fault.invalidFree(block, address, ledger.here()));
      }
      return false;
    }
    Trace at = context.stacks().atFree(block);
    if (block.address() != address) {
      ledger.noteRefusedRelease(block);
      context.report(Fault.invalidFree(block, address, ledger.whole(at)));
      return true;
    }
    ledger.reportIfOrphan(block);
    if (!ledger.release(block, at)) {
      context.report(Fault.doubleFree(block, ledger.whole(at)));
      return true;
    }
    block.noteFreeInJava();
    if (freeLater == null || block.size() > quarantine.budget()) {
      blocks.remove(block);
      return false;
    }
    pooled.expect(block.low(), block.high());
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

  /**
   * Whether C may have freed the block unseen, and another may begin at this address in it. The
   * answer decides whether a free is refused, so it goes by sizes and not by sites, which come from
   * stacks.
   */
  private boolean mayBeReused(Block block, long address) {
    return block.isLive()
        && address % Long.BYTES == 0
        && ((block.origin().blockType().ownership() == Ownership.PROGRAM_OR_C
                && !sizesFreedInJava.contains(block.size()))
            || block.origin().isEstimated()
            || block.functions.length > 0
            || !linesFreedInC.isEmpty());
  }
}
