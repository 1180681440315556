package dev.memwake.internal.scope;

import dev.memwake.internal.ledger.Attribution;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.ledger.Usage;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one test, test class or test run answers for: the blocks born in it and the faults met in
 * it. So it can be judged without a look at anyone else's blocks.
 *
 * <p>A thread that was started in a scope gets a <i>tentative</i> scope below it, since it may be a
 * pool's and work for others too. Only its end shows that it was the test's own.
 *
 * <p>A scope's monitor is the last that is taken.
 */
public final class Scope implements Attribution.Test {
  private static final int FIRST_PRUNING = 256;

  private final @Nullable Scope parent;
  private final @Nullable Thread tentativeFor;
  private final Usage usage = new Usage();
  private final Usage usageWithThreads;

  private final List<Origin> origins = new ArrayList<>();
  private final Set<Origin> inherited = new LinkedHashSet<>();
  private final List<Scope> threads = new ArrayList<>();
  private final ArrayList<Entry> released = new ArrayList<>();
  private final Map<Finding, Fault> faults = new LinkedHashMap<>();
  private int pruneAt = FIRST_PRUNING;

  private volatile boolean open = true;
  private volatile @Nullable String name;
  private volatile Predicate<Stack> expectedLeaks = stack -> false;
  private volatile Predicate<Fault> expectedMisuse = fault -> false;
  private volatile @Nullable Scope forInitializers;
  volatile @Nullable Predicate<Stack> refusals;

  Scope(@Nullable Scope parent, @Nullable Thread tentativeFor) {
    this.parent = parent;
    this.tentativeFor = tentativeFor;
    this.forInitializers = parent == null ? null : parent.forInitializers;
    this.usageWithThreads =
        parent != null && tentativeFor != null ? parent.usageWithThreads : new Usage();
  }

  @Override
  public @Nullable String name() {
    return name;
  }

  public void name(String test) {
    name = test;
  }

  /** Blocks from these stacks are meant to outlive the scope, and are never recorded as leaks. */
  public void expectLeaks(Predicate<Stack> allocatedAt) {
    expectedLeaks = allocatedAt;
  }

  @Override
  public boolean expectsLeak(Stack allocatedAt) {
    return expectedLeaks.test(allocatedAt)
        || (parent != null && isTentative() && parent.expectsLeak(allocatedAt));
  }

  /** These faults are made on purpose, and are never recorded. */
  public void expectMisuse(Predicate<Fault> faults) {
    expectedMisuse = faults;
  }

  boolean expectsMisuse(Fault fault) {
    return expectedMisuse.test(fault)
        || (parent != null && isTentative() && parent.expectsMisuse(fault));
  }

  /**
   * A static initializer runs in whichever test comes first, so its blocks go to that test's class.
   * Scopes that are opened below this one follow it. With null, each keeps them.
   */
  public void giveInitializersTo(@Nullable Scope ofClass) {
    forInitializers = ofClass;
  }

  Scope answeringFor(Stack birth) {
    Scope ofClass = birth.traits().initializer() ? forInitializers : null;
    return ofClass == null || expectsLeak(birth) ? this : ofClass;
  }

  /** Whether all that is in here is known to be the test's. */
  public boolean isCertain() {
    return tentativeFor == null
        || (!tentativeFor.isAlive() && (parent == null || parent.isCertain()));
  }

  /** This scope, and the tentative ones of the threads that it led to. */
  public List<Scope> withThreads() {
    List<Scope> all = new ArrayList<>(List.of(this));
    for (int i = 0; i < all.size(); i++) {
      all.addAll(all.get(i).threads());
    }
    return all;
  }

  /** It counts the threads' blocks only if they are all certain. */
  public Usage usage() {
    return withThreads().stream().allMatch(Scope::isCertain) ? usageWithThreads : usage;
  }

  public synchronized List<Origin> origins() {
    return new ArrayList<>(origins);
  }

  /** Takes on blocks that a test left in use, such as those of a channel that its class keeps. */
  public synchronized void inherit(List<Origin> inUse) {
    inherited.addAll(inUse);
  }

  public synchronized List<Origin> inherited() {
    return new ArrayList<>(inherited);
  }

  synchronized boolean hasInherited(Origin origin) {
    return inherited.contains(origin);
  }

  /** The first fault that the scope met of each finding, oldest first. */
  public synchronized Map<Finding, Fault> faults() {
    return new LinkedHashMap<>(faults);
  }

  /** Checks the guards of the live blocks, and the poison of those still in a quarantine. */
  public void checkForDamage() {
    List<Entry> entries;
    synchronized (this) {
      entries = new ArrayList<>(released);
    }
    origins().forEach(origin -> entries.addAll(origin.liveEntries()));
    entries.forEach(Entry::checkForDamage);
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  boolean isTentative() {
    return tentativeFor != null;
  }

  boolean isWithin(Scope other) {
    return this == other || (parent != null && parent.isWithin(other));
  }

  /**
   * Who hears of a block's fault that comes late. A thread that was never certain tells no test.
   */
  @Nullable Scope nearestOpen() {
    Scope scope = this;
    boolean uncertain = !open && isTentative() && name == null;
    while (scope.parent != null && (uncertain || !scope.open)) {
      scope = scope.parent;
    }
    return scope.open ? scope : null;
  }

  /** Returns null once this scope is closed. */
  synchronized @Nullable Scope openFor(Thread thread) {
    if (!open) {
      return null;
    }
    Scope scope = new Scope(this, thread);
    threads.add(scope);
    return scope;
  }

  @Override
  public synchronized void add(Origin origin) {
    if (open) {
      origins.add(origin);
    }
  }

  @Override
  public void noteBirth(Entry entry) {
    usage.add(entry);
    usageWithThreads.add(entry);
  }

  @Override
  public void noteRelease(Entry entry, Trace at) {
    // What the GC frees still counts, or the peak would depend on when it ran.
    if (!at.isByCleaner()) {
      usage.remove(entry);
      usageWithThreads.remove(entry);
    }
    if (entry.canBeDamaged()) {
      remember(entry);
    }
  }

  synchronized void noteFault(Finding finding, Fault fault) {
    if (open) {
      faults.putIfAbsent(finding, fault);
    }
  }

  /** Quarantined blocks and pool threads may refer to a closed scope, so it lets go of the rest. */
  synchronized Closed close() {
    open = false;
    Closed closed = new Closed(origins(), threads());
    origins.clear();
    inherited.clear();
    threads.clear();
    faults.clear();
    released.clear();
    released.trimToSize();
    return closed;
  }

  record Closed(List<Origin> origins, List<Scope> threads) {}

  private synchronized List<Scope> threads() {
    return new ArrayList<>(threads);
  }

  private synchronized void remember(Entry entry) {
    if (open) {
      released.add(entry);
    }
    if (released.size() >= pruneAt) {
      released.removeIf(old -> !old.canBeDamaged());
      pruneAt = Math.max(FIRST_PRUNING, 2 * released.size());
    }
  }
}
