package dev.memwake.agent.attach;

import dev.memwake.agent.hooks.Tracking;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.search.InstanceSweep;
import dev.memwake.internal.search.SearchContext;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The blocks from before an attach. A search of the heap finds their owners, and they enter the
 * ledger with no stack. From then on they are judged as any other block is.
 */
public final class EarlierBlocks {
  /** The search keeps about 64 bytes for each owner, and so takes at most a 16th of the heap. */
  private static final int HEAP_PER_OWNER = 1024;

  private static final Gap ATTACHED =
      new Gap(
          "before-attach",
          "Blocks from before the attach have no stack, and their ages count from the attach. Of"
              + " that time, only buffers, arenas and the handles of zlib, RocksDB and JNA can be"
              + " found, and no raw memory. A downcall to malloc that was linked then stays unseen.",
          false);

  private static final Gap INCOMPLETE =
      new Gap(
          "before-attach-incomplete",
          "The search for blocks from before the attach ran out of time or room, or met a class"
              + " that it cannot read. There may be more than are shown.");

  /** The classes whose fields lead to memory that a pool, or the JDK, keeps for itself. */
  private static final Pattern POOL =
      Pattern.compile(
          "\\.buffer\\.(Pool(Chunk|Arena|ThreadCache|ed\\w*ByteBuf\\.)|AdaptivePoolingAllocator"
              + "|UnpooledByteBufAllocator\\$Instrumented)"
              + "|apache\\.arrow\\.memory\\.[\\w.]*AllocationManager"
              + "|^sun\\.nio\\.ch\\.Util\\$BufferCache|^java\\.util\\.zip\\.ZipFile"
              + "|^jdk\\.internal\\.jimage\\.|^sun\\.net\\.www\\.protocol\\.jar\\.");

  private final Recorder recorder;
  private final Ledger ledger;
  private final SearchContext.Classes classes;
  private final Tracking tracking;
  private final List<Runnable> whenForgetting = new CopyOnWriteArrayList<>();
  private final List<Finder> finders = new ArrayList<>();
  private final Map<Class<?>, Finder> byClass = new HashMap<>();

  /** From a search until what it found is admitted. */
  private @Nullable List<Owner> found;

  private boolean foundAll;

  /** Knows the objects that own one source's blocks. */
  public interface Finder {
    String source();

    boolean knows(Class<?> type);

    /** For an owner that gains blocks: those it has before the agent is armed and sees the rest. */
    default List<Object> partsOf(Object owner) throws Throwable {
      return List.of();
    }

    /** Admits the blocks that the object has now, if it has any. */
    void admit(Owner owner) throws Throwable;
  }

  /** Whether an owner still has its block. */
  public interface Check {
    boolean isOpen(Object owner) throws Throwable;
  }

  private interface Request {
    void to(Finder finder) throws Throwable;
  }

  /** An object that the search found. */
  public final class Owner {
    public final Object object;

    /** As {@link InstanceSweep#forEach} gives it. */
    public final List<String> path;

    /** Whether it is capacity that a pool or the JDK keeps. */
    public final boolean inPool;

    /** As {@link Finder#partsOf} gave them. */
    List<Object> parts = List.of();

    private Owner(Object object, List<String> path, boolean inPool) {
      this.object = object;
      this.path = path;
      this.inPool = inPool;
    }

    /** For a source that follows the block to its release by itself. */
    public Birth birth(BlockType type, long size) {
      return ledger.birth(type, size, 1, false, Stack.EARLIER);
    }

    /** Admits a block whose release no hook will see. The check is repeated before each verdict. */
    public void admit(BlockType type, long size, Check check) throws Throwable {
      if (check.isOpen(object)) {
        // An owner that is closed and collected between two checks must not be called a leak.
        Ownership ownership =
            inPool
                ? Ownership.LIBRARY
                : type.ownership().needsRelease() ? Ownership.PROGRAM_OR_C : type.ownership();
        BlockType seen = new BlockType(type.source(), type.className(), ownership);
        Entry entry = new Checked(birth(seen, size), check);
        ledger.admit(entry);
        ledger.watch(entry, object);
      }
    }
  }

  private static final class Checked extends Entry {
    private final Check check;

    Checked(Birth birth, Check check) {
      super(birth, 0);
      this.check = check;
    }

    @Override
    protected boolean endsWithOwner() {
      return true;
    }

    @Override
    public boolean mayBeReleasedUnseen() {
      return true;
    }
  }

  public EarlierBlocks(Recorder recorder, SearchContext.Classes classes, Tracking tracking) {
    this.recorder = recorder;
    this.ledger = recorder.ledger();
    this.classes = classes;
    this.tracking = tracking;
    finders.add(new BufferFinder());
    finders.add(new ArenaFinder());
    finders.addAll(HandleFinder.all());
    recorder.link().ifPresent(link -> link.beforeVerdicts(this::dropClosed));
  }

  /** For a source that follows the blocks that it is given to their release by itself. */
  public void add(Finder finder) {
    finders.add(finder);
  }

  /** Runs an action when an attach has ended, and the ledger is about to forget every block. */
  public void whenForgetting(Runnable action) {
    whenForgetting.add(action);
  }

  /** Empties the ledger after an attach, unless tests are relying on it. */
  public void forgetAllBlocks() {
    tracking.ifIdle(
        () -> {
          whenForgetting.forEach(Runnable::run);
          ledger.origins().liveEntries(origin -> true).forEach(ledger::forget);
        });
  }

  /** Does nothing while another recording has the agent armed, since that one has its own count. */
  public void search() {
    if (tracking.isArmed()) {
      return;
    }
    for (Class<?> type : classes.loaded()) {
      for (Finder finder : finders) {
        if (finder.knows(type)) {
          byClass.put(type, finder);
        }
      }
    }
    long most = Math.min(1 << 26, Runtime.getRuntime().maxMemory() / HEAP_PER_OWNER);
    InstanceSweep sweep = recorder.verdicts().sweep(byClass.keySet(), (int) most);
    Set<Object> known = ownersKnownExactly(sweep);
    IdentityHashMap<List<String>, Boolean> pools = new IdentityHashMap<>();
    List<Owner> owners = new ArrayList<>();
    sweep.forEach(
        (object, path) -> {
          if (!known.contains(object)) {
            owners.add(
                new Owner(object, path, pools.computeIfAbsent(path, EarlierBlocks::isInPool)));
          }
        });
    owners.forEach(owner -> ask(owner, finder -> owner.parts = finder.partsOf(owner.object)));
    found = owners;
    foundAll = sweep.isComplete();
  }

  /** Puts what {@link #search} found in the ledger. Call it once the agent is armed. */
  public void admit() {
    List<Owner> owners = found;
    found = null;
    if (owners == null) {
      return;
    }
    ledger.gaps().open(ATTACHED);
    if (!foundAll) {
      ledger.gaps().open(INCOMPLETE);
    }
    for (Owner owner : owners) {
      if (tracking.hasRoom()) {
        ask(owner, finder -> finder.admit(owner));
      } else {
        ledger.gaps().open(INCOMPLETE);
      }
    }
    byClass.clear();
  }

  /** Takes the earlier blocks out of the ledger again. */
  public void forget() {
    found = null;
    byClass.clear();
    entries().forEach(ledger::forget);
    ledger.gaps().close(ATTACHED);
    ledger.gaps().close(INCOMPLETE);
  }

  static boolean isInPool(List<String> path) {
    return path.stream().anyMatch(POOL.asPredicate());
  }

  private void ask(Owner owner, Request request) {
    Finder finder = Objects.requireNonNull(byClass.get(owner.object.getClass()));
    try {
      request.to(finder);
    } catch (Throwable failure) {
      String source = finder.source();
      ledger
          .gaps()
          .open(
              new Gap(
                  "before-attach:" + source,
                  "Blocks of '" + source + "' from before the attach are missing: " + failure));
    }
  }

  /**
   * Drops the samples of an earlier recording, since the search has found the blocks they stood
   * for.
   */
  private Set<Object> ownersKnownExactly(InstanceSweep sweep) {
    Set<Object> known = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Entry entry : ledger.origins().liveEntries(origin -> true)) {
      Object owner = InstanceSweep.ownerOf(entry);
      if (owner != null && sweep.contains(owner) && entry.origin().isEstimated()) {
        ledger.forget(entry);
      } else if (owner != null) {
        known.add(owner);
      }
    }
    return known;
  }

  private void dropClosed() {
    for (Entry entry : entries()) {
      Object owner = InstanceSweep.ownerOf(entry);
      try {
        if (owner != null && entry instanceof Checked checked && !checked.check.isOpen(owner)) {
          ledger.writeOff(entry);
        }
      } catch (Throwable e) {
        throw UnsafeAccess.unchecked(e);
      }
    }
  }

  private List<Entry> entries() {
    return ledger.origins().liveEntries(origin -> origin.stack() == Stack.EARLIER);
  }
}
