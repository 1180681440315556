package dev.memwake.agent.source.handles;

import dev.memwake.agent.runtime.Handles;
import dev.memwake.agent.runtime.ObjectTable;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows one section's handles from birth to release. Its methods run inside advice. */
final class Lives {
  private final SourceContext context;
  private final Handles<Life> handles;
  private final FieldPaths paths;
  private final List<Description> descriptions;

  /** By the parent object, which the sampler may have passed over, or be older than a recording. */
  private final ObjectTable<Set<Life>> families = new ObjectTable<>();

  private final Map<String, Life.Site> sites = new ConcurrentHashMap<>();

  Lives(SourceContext context, Handles<Life> handles, List<Description> descriptions) {
    this.context = context;
    this.handles = handles;
    this.paths = new FieldPaths(context);
    this.descriptions = descriptions;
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

  void born(Object object, Description description) throws Throwable {
    Class<?> type = object.getClass();
    Predicate<StackTraceElement> making =
        frame ->
            Handles.constructs(frame, type)
                || frame.isNativeMethod()
                || description.makers.stream().anyMatch(maker -> makes(maker, frame, type));
    Object parent =
        description.closedWith == null ? null : paths.follow(object, description.closedWith);
    Birth birth =
        handles.birth(
            object,
            paths.size(object, description.sizeFactors),
            making,
            stack -> ownership(description, stack, making, parent != null));
    if (birth == null) {
      return;
    }
    Life.Site site =
        sites.computeIfAbsent(birth.origin().stack().siteFrame(), line -> new Life.Site());
    Life life = new Life(birth, description, site);
    if (birth.origin().needsRelease()) {
      tie(
          life,
          parent,
          description.retains == null ? null : paths.follow(object, description.retains));
    }
    handles.admit(object, life);
  }

  /** Whether a release of the object would end any life, its own or a child's. */
  boolean matters(Object object) {
    return handles.isTracked(object) || families.get(object) != null;
  }

  void releaseBegan(Object object) {
    Life life = handles.entryOf(object);
    if (life != null) {
      life.closing.incrementAndGet();
    }
  }

  /** A release that may have left the object usable is no leak, but makes no zombie. */
  void releaseEnded(Object object, boolean surely) {
    Life life = handles.entryOf(object);
    if (life == null || life.closing.updateAndGet(calls -> Math.max(0, calls - 1)) == 0) {
      end(object, surely);
    }
  }

  void end(Object object, boolean asZombie) {
    Life life = handles.entryOf(object);
    if (life != null && life.isLive()) {
      life.closingThread = ZombieCalls.threadId();
      if (!asZombie) {
        handles.forget(object);
      } else if (life.hasParent()) {
        // Its finalizer runs only once the parent is lost too, and that is the finding.
        context.ledger().release(life, context.ledger().here());
      } else {
        handles.release(object);
      }
      life.untie();
    }
    Set<Life> children = families.remove(object);
    if (children != null && !children.isEmpty()) {
      endAll(children, context.ledger().here());
    }
  }

  void used(Object object) {
    Life life = handles.entryOf(object);
    if (life != null) {
      life.noteUse();
    }
  }

  private void endAll(Set<Life> children, Trace at) {
    for (Life child : children) {
      if (context.ledger().release(child, at)) {
        child.untie();
        endAll(child.children, at);
      }
    }
  }

  private void tie(Life life, @Nullable Object parent, @Nullable Object retained) {
    if (parent != null) {
      life.join(familyOf(parent), handles.entryOf(parent));
    }
    Life other = retained == null ? null : handles.entryOf(retained);
    if (other != null) {
      life.retain(other);
    }
  }

  private synchronized Set<Life> familyOf(Object parent) {
    Set<Life> family = families.get(parent);
    if (family == null) {
      family = ConcurrentHashMap.newKeySet();
      families.put(parent, family);
    }
    return family;
  }

  /**
   * A handle that another's release may end is no leak just because it is collected, so it counts
   * as one that can be released unseen.
   */
  private Ownership ownership(
      Description description, Stack stack, Predicate<StackTraceElement> making, boolean isChild) {
    StackTraceElement caller = stack.newest(making.negate());
    boolean indirect = caller == null || context.frameRules().codeOf(caller) != Code.OWN;
    Ownership stated = description.ownershipAt(stack, indirect);
    boolean mayBeRetained =
        description.retains == null && descriptions.stream().anyMatch(d -> d.retains != null);
    return stated == Ownership.PROGRAM && (isChild || mayBeRetained)
        ? Ownership.PROGRAM_OR_C
        : stated;
  }

  private static boolean makes(Member maker, StackTraceElement frame, Class<?> type) {
    return maker.isFrame(frame)
        && (maker.type() != null || Handles.extendsClass(type, frame.getClassName()));
  }
}
