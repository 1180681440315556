package dev.memwake.agent.track;

import dev.memwake.agent.weave.Call;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Nature;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.ledger.Sighting;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Blocks from C's allocator. C may free them unseen, so they are never moved, guarded or poisoned.
 *
 * <p>A freed one still waits in the quarantine. While it does, nothing else can have its address,
 * so a second free of that address is surely a double free.
 */
public final class ForeignHeap {
  private final Ledger ledger;
  private final Quarantine quarantine;
  private final NavigableMap<Long, Entry> blocks = new ConcurrentSkipListMap<>();
  private volatile boolean inUse;

  ForeignHeap(Recorder recorder) {
    this.ledger = recorder.ledger();
    this.quarantine = recorder.quarantine();
  }

  /** Whether any block has ever been here. */
  public boolean isInUse() {
    return inUse;
  }

  /** The live or quarantined block that the address is in. */
  public @Nullable Entry find(long address) {
    Map.Entry<Long, Entry> below = inUse ? blocks.floorEntry(address) : null;
    Entry entry = below == null ? null : below.getValue();
    return entry != null && address - entry.address() < Math.max(1, entry.size()) ? entry : null;
  }

  /** Notes what C's allocator has just returned. Call it from inside an advice. */
  public void allocated(Channel channel, Nature nature, long address, long size) {
    if (address != 0) {
      allocated(channel.birth(nature, size), address);
    }
  }

  /** The same, for a source that has noted the birth itself, or has passed the block over. */
  public @Nullable Entry allocated(@Nullable Birth birth, long address) {
    if (birth == null && !inUse) {
      return null;
    }
    Entry entry = birth == null ? null : new Entry(birth, address);
    if (entry != null) {
      inUse = true;
      ledger.admit(entry);
    }
    Entry stale = entry == null ? blocks.remove(address) : blocks.put(address, entry);
    if (stale != null) {
      // The address has come round again, so C freed the block that had it.
      ledger.writeOffToC(stale);
    }
    return entry;
  }

  /**
   * The advice for a library's {@code free(long)}. The address may also be a guarded block's, as C
   * and {@code Unsafe} share one allocator.
   */
  public void interceptFree(Channel channel, Call call, @Nullable LongConsumer freeLater) {
    long address = call.longArgument(0);
    if (channel.allocations().free(channel, address, freeLater)) {
      call.returnInstead(null);
    }
  }

  /**
   * Notes a free that is about to happen. Returns true if the caller must skip it, since it is
   * refused or will be done later.
   *
   * @param freeLater frees an address on any thread, or is null if the free cannot be put off
   */
  public boolean free(Channel channel, long address, @Nullable LongConsumer freeLater) {
    Entry entry = find(address);
    if (entry == null || (entry.address() != address && mayBeReused(entry, address))) {
      return false;
    }
    Sighting at = ledger.here();
    if (entry.address() != address) {
      ledger.excuse(entry);
      channel.report(Fault.invalidFree(entry, address, at));
      return true;
    }
    if (!Handles.release(ledger, entry, at)) {
      channel.report(Fault.doubleFree(entry, at));
      return true;
    }
    if (freeLater == null || entry.size() > quarantine.budget()) {
      blocks.remove(address, entry);
      return false;
    }
    quarantine.admit(
        () -> {
          // If the address has another block by now, C freed this one a second time.
          if (blocks.remove(address, entry)) {
            freeLater.accept(address);
          }
        },
        entry.size());
    return true;
  }

  /**
   * Notes a {@code realloc} that is about to happen. The old block ends first, since its address
   * may go to another thread at once. Returns true if it had been freed, and must not be passed on.
   */
  public boolean beginRealloc(Channel channel, long address) {
    return free(channel, address, null);
  }

  /** Whether C may have freed the block unseen, and begun one of its own at this address in it. */
  private static boolean mayBeReused(Entry entry, long address) {
    return entry.isLive() && entry.origin().mayBeFreedInC() && address % Long.BYTES == 0;
  }
}
