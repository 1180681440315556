package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Point;
import dev.memwake.format.Cause;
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
  private final Copies copies;
  private final List<Description> descriptions;

  /** By the owning object, which the sampler may have passed over, or be older than a recording. */
  private final ObjectTable<Set<HandleEntry>> families = new ObjectTable<>();

  private final Map<String, HandleEntry.Site> sites = new ConcurrentHashMap<>();

  HandleTracker(SourceContext context, Handles<HandleEntry> handles, Section section) {
    this.context = context;
    this.handles = handles;
    this.copies = new Copies(section.nativeFields().stream().map(Point.Read::field).toList());
    this.descriptions = section.descriptions();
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
    String ownerPath =
        description.closedWith == null ? description.ownedBy : description.closedWith;
    Object owner = ownerPath == null ? null : paths.follow(object, ownerPath);
    boolean mayEndElsewhere =
        owner != null
            || object instanceof Cloneable
            || (description.nativeField != null && description.isReleasedAsArgument())
            || !hasReleaseHook.getAsBoolean();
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
    HandleEntry entry = new HandleEntry(birth, object, description, site, hasReleaseHook);
    if (birth.origin().needsRelease()) {
      tie(
          entry,
          owner,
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

  /** Call it as each maker returns. A later one may give the handle another parent. */
  void noteParent(Object object, Call maker) throws Throwable {
    HandleEntry entry = handles.entryOf(object);
    String place = entry == null ? null : entry.description.parent;
    if (entry == null || place == null) {
      return;
    }
    if (place.startsWith(":")) {
      int index = place.charAt(1) - '1';
      Object argument = index < maker.argumentCount() ? maker.argument(index) : null;
      if (argument != null && handles.isTracked(argument)) {
        entry.parent = handles.entryOf(argument);
      }
    } else {
      Object parent = paths.followIfThere(object, place);
      entry.parent = parent == null ? null : handles.entryOf(parent);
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
      if (entry.closing.getAndIncrement() == 0) {
        entry.skipsFree = entry.description.nativeField != null && entry.closedAncestor() != null;
      }
    }
  }

  /** A release that may have left the object usable is no leak, but makes no zombie. */
  void releaseEnded(Object object, boolean surely) {
    HandleEntry entry = handles.entryOf(object);
    if (entry != null && entry.closing.updateAndGet(calls -> Math.max(0, calls - 1)) > 0) {
      return;
    }
    if (entry != null && entry.skipsFree && entry.isLive() && entry.origin().needsRelease()) {
      context.ledger().reportLeak(entry, Cause.TOO_LATE, context.ledger().here(), null);
    } else {
      end(object, surely);
    }
  }

  /** What it stood for is another's now. Even a zombie is forgotten, since it may be used anew. */
  void giveUp(Object object) {
    end(object, false);
    handles.forget(object);
  }

  void end(Object object, boolean asZombie) {
    HandleEntry entry = handles.entryOf(object);
    if (entry != null && entry.isLive()) {
      entry.closingThread = ZombieCalls.threadId();
      if (!asZombie) {
        handles.forget(object);
      } else if (entry.isLostWithOwner()) {
        context.ledger().release(entry, context.ledger().here());
      } else {
        handles.release(object);
      }
      entry.zombie = asZombie;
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
      entry.noteDescribedUse();
    }
  }

  private void endAll(Set<HandleEntry> children, Trace at) {
    for (HandleEntry child : children) {
      if (context.ledger().release(child, at)) {
        child.zombie = !child.releasedAsCopy;
        child.untie();
        copies.remove(child);
        endAll(child.children, at);
      }
    }
  }

  private void tie(HandleEntry entry, @Nullable Object owner, @Nullable Object retained) {
    if (owner != null && entry.description.closedWith != null) {
      entry.join(familyOf(owner), handles.entryOf(owner));
    } else if (owner != null) {
      entry.belongTo(owner, handles.entryOf(owner));
    }
    HandleEntry other = retained == null ? null : handles.entryOf(retained);
    if (other != null) {
      entry.retain(other);
    }
  }

  private synchronized Set<HandleEntry> familyOf(Object owner) {
    Set<HandleEntry> family = families.get(owner);
    if (family == null) {
      family = ConcurrentHashMap.newKeySet();
      families.put(owner, family);
    }
    return family;
  }

  /**
   * A handle that the release of an owner or a copy may end is no leak just because it is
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
