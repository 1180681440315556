package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows one section's handles from birth to release. Its methods run inside advice. */
final class HandleTracker {
  private final SourceContext context;
  private final Handles<HandleEntry> handles;
  private final FieldPaths paths = new FieldPaths();
  private final Copies copies = new Copies();
  private final List<Description> descriptions;

  /** By the parent object, which the sampler may have passed over, or be older than a recording. */
  private final ObjectTable<Set<HandleEntry>> families = new ObjectTable<>();

  private final Map<String, HandleEntry.Site> sites = new ConcurrentHashMap<>();

  HandleTracker(
      SourceContext context, Handles<HandleEntry> handles, List<Description> descriptions) {
    this.context = context;
    this.handles = handles;

    this.descriptions = descriptions;
    context.ledger().stacks().whenUnloaded(gone -> sites.keySet().removeIf(gone::haveSite));
  }

  /** The first of its class's descriptions that fits the object as it is now. */
  @Nullable Description choose(Object object, List<Description> candidates) throws Throwable {
    for (Description candidate : candidates) {
      if (candidate.condition == null || paths.isSet(object, candidate.condition)) {
        return candidate;
      }
    }
    return null;
  }

  void born(Object object, Description description, BooleanSupplier hasReleaseHook)
      throws Throwable {
    Class<?> type = object.getClass();
    Predicate<StackTraceElement> making =
        frame ->
            Handles.constructs(frame, type)
                || frame.isNativeMethod()
                || description.makers.stream().anyMatch(maker -> makes(maker, frame, type));
    Object parent =
        description.closedWith == null ? null : paths.follow(object, description.closedWith);
    boolean mayEndElsewhere =
        parent != null || object instanceof Cloneable || !hasReleaseHook.getAsBoolean();
    Birth birth =
        handles.birth(
            object,
            paths.size(object, description.sizeFactors),
            making,
            stack -> ownership(description, stack, making, mayEndElsewhere));
    if (birth == null) {
      return;
    }
    HandleEntry.Site site =
        sites.computeIfAbsent(birth.origin().stack().siteFrame(), line -> new HandleEntry.Site());
    HandleEntry entry = new HandleEntry(birth, description, site, hasReleaseHook);
    if (birth.origin().needsRelease()) {
      tie(
          entry,
          parent,
          description.retains == null ? null : paths.follow(object, description.retains));
    }
    handles.admit(object, entry);
    copies.add(object, entry, context.births().isSampling());
  }

  /** Call it as each constructor returns, since a handle may be born before its fields are set. */
  void noteFields(Object object) {
    HandleEntry entry = handles.entryOf(object);
    if (entry != null && entry.isLive()) {
      copies.add(object, entry, context.births().isSampling());
    }
  }

  boolean mayBeCopy(Object object) {
    return !handles.isTracked(object) && copies.originalOf(object) != null;
  }

  /**
   * Before a release, while the object still has its address: ends the handle that it is a copy of.
   */
  void releasingCopy(@Nullable Object object, List<Description> naming) throws Throwable {
    HandleEntry original =
        object == null || handles.isTracked(object) ? null : copies.originalOf(object);
    if (object != null
        && original != null
        && naming.contains(original.description)
        && original.description.covers(Ancestry.namesOf(object.getClass()))
        && choose(object, List.of(original.description)) != null) {
      original.releasedAsCopy = true;
      endAll(Set.of(original), context.ledger().here());
    }
  }

  /** Whether a release of the object would end any handle: itself or a child. */
  boolean matters(Object object) {
    return handles.isTracked(object) || families.get(object) != null;
  }

  void releaseBegan(Object object) {
    HandleEntry entry = handles.entryOf(object);
    if (entry != null) {
      entry.closing.incrementAndGet();
    }
  }

  /** A release that may have left the object usable is no leak, but makes no zombie. */
  void releaseEnded(Object object, boolean surely) {
    HandleEntry entry = handles.entryOf(object);
    if (entry == null || entry.closing.updateAndGet(calls -> Math.max(0, calls - 1)) == 0) {
      end(object, surely);
    }
  }

  void end(Object object, boolean asZombie) {
    HandleEntry entry = handles.entryOf(object);
    if (entry != null && entry.isLive()) {
      entry.closingThread = ZombieCalls.threadId();
      if (!asZombie) {
        handles.forget(object);
      } else if (entry.hasParent()) {
        // Its finalizer runs only once the parent is lost too, and that is the finding.
        context.ledger().release(entry, context.ledger().here());
      } else {
        handles.release(object);
      }
      entry.untie();
      copies.remove(entry);
    }
    Set<HandleEntry> children = families.remove(object);
    if (children != null && !children.isEmpty()) {
      endAll(children, context.ledger().here());
    }
  }

  void used(Object object) {
    HandleEntry entry = handles.entryOf(object);
    if (entry != null) {
      entry.noteUse();
    }
  }

  private void endAll(Set<HandleEntry> children, Trace at) {
    for (HandleEntry child : children) {
      if (context.ledger().release(child, at)) {
        child.untie();
        copies.remove(child);
        endAll(child.children, at);
      }
    }
  }

  private void tie(HandleEntry entry, @Nullable Object parent, @Nullable Object retained) {
    if (parent != null) {
      entry.join(familyOf(parent), handles.entryOf(parent));
    }
    HandleEntry other = retained == null ? null : handles.entryOf(retained);
    if (other != null) {
      entry.retain(other);
    }
  }

  private synchronized Set<HandleEntry> familyOf(Object parent) {
    Set<HandleEntry> family = families.get(parent);
    if (family == null) {
      family = ConcurrentHashMap.newKeySet();
      families.put(parent, family);
    }
    return family;
  }

  /**
   * A handle that the release of a parent or a clone may end is no leak just because it is
   * collected, so it counts as one that can be released unseen.
   */
  private Ownership ownership(
      Description description,
      Stack stack,
      Predicate<StackTraceElement> making,
      boolean mayEndElsewhere) {
    StackTraceElement caller = stack.newest(making.negate());
    boolean indirect = caller == null || context.stacks().rules().codeOf(caller) != Code.OWN;
    Ownership stated = description.ownershipAt(stack, indirect);
    boolean mayBeRetained =
        description.retains == null && descriptions.stream().anyMatch(d -> d.retains != null);
    return stated == Ownership.PROGRAM && (mayEndElsewhere || mayBeRetained)
        ? Ownership.PROGRAM_OR_C
        : stated;
  }

  private static boolean makes(MethodPattern maker, StackTraceElement frame, Class<?> type) {
    return maker.isFrame(frame)
        && (maker.type() != null || Handles.extendsClass(type, frame.getClassName()));
  }
}
