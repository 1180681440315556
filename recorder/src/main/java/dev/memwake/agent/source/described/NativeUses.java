package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.List;

/**
 * Reports a handle that is on its way to native code after its release, or after its parent's. The
 * sign is a read of its native field. So an argument is caught too, and a second {@code close()}
 * only in a version of the library that does not guard against one.
 */
final class NativeUses {
  /** With -ea, a library's assertion that the handle is open fails before the field is read. */
  private static final Point ASSERTION = new Point.New("AssertionError");

  private final SourceContext context;
  private final Handles<HandleEntry> handles;
  private final List<Point.Read> fields;

  NativeUses(SourceContext context, Handles<HandleEntry> handles, Section section) {
    this.context = context;
    this.handles = handles;
    this.fields = section.nativeFields();
  }

  void hook(Target type) {
    String className = type.name();
    for (Point.Read field : fields) {
      Gate dangling = Gate.when(object -> isDangling(object, field.field()));
      for (Target.Method method : type.methods()) {
        if (method.canBeHooked() && !method.name().equals("<clinit>")) {
          for (Point point : List.of(field, ASSERTION)) {
            type.at(
                point, method.signature(), dangling, call -> read(call.self(), className, method));
          }
        }
      }
    }
  }

  /** At the start of a release that is illegal a second time, or after the parent's. */
  void releasing(Object object) {
    HandleEntry entry = handles.entryOf(object);
    if (entry != null && entry.closing.get() == 0 && entry.zombieBehind() != null) {
      report(object, entry, true, callerOf(object));
    }
  }

  /** If it is an ancestor that was released, the finding is that one's, with both of its lines. */
  void report(Object object, HandleEntry entry, boolean releasing, Trace at) {
    HandleEntry zombie = entry.zombieBehind();
    if (zombie == entry && releasing) {
      context.report(Fault.doubleFree(entry, at));
    } else if (zombie == entry) {
      handles.reportCall(object, entry, at);
    } else if (zombie != null) {
      Evidence.Call call = new Evidence.Call(calledAtSite(at.stack()), zombie.instance());
      context.report(Fault.zombieCall(zombie, call, at));
    }
  }

  private boolean isDangling(Object object, String field) {
    HandleEntry entry = handles.entryAtCall(object);
    return entry != null
        && entry.zombieBehind() != null
        && entry.description.nativeField != null
        && entry.description.nativeField.field().equals(field);
  }

  private void read(Object object, String className, Target.Method reader) {
    HandleEntry entry = handles.entryOf(object);
    if (entry == null) {
      return;
    }
    entry.skipsFree = false;
    if (!entry.description.isLegal(reader)) {
      boolean releasing =
          entry.closing.get() > 0
              || entry.description.releasers.stream()
                  .anyMatch(release -> release.is(className, false, reader));
      report(object, entry, releasing, callerOf(object));
    }
  }

  private Trace callerOf(Object object) {
    Class<?> type = object.getClass();
    Trace here = context.ledger().here();
    Stack blamed =
        context
            .stacks()
            .rules()
            .blameCaller(here.stack(), frame -> Handles.extendsClass(type, frame.getClassName()));
    return new Trace(here.thread(), blamed);
  }

  private static String calledAtSite(Stack stack) {
    StackTraceElement called = stack.frameAt(Math.max(0, stack.siteDepth() - 1));
    return called == null ? "unknown" : called.getClassName() + "." + called.getMethodName();
  }
}
