package dev.memwake.agent.source.rocksdb;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.Relocations;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.format.Cause;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * RocksDB's objects that own a native handle. A use is a read of that handle, so a closed object is
 * caught as an argument too, and before the native code that would crash on it. Forks such as ForSt
 * have the same classes in another package.
 */
public final class RocksDbSource implements Source {
  /** These read the handle in order to give it up, or only to hand the number to their caller. */
  private static final Set<String> NO_USE =
      Set.of("close", "closeE", "dispose", "disposeInternal", "releaseSnapshot", "getNativeHandle");

  /** What the library's methods make for their callers to close. It keeps or lends the rest. */
  private static final List<String> HANDED_OUT =
      List.of(
          "RocksDB",
          "ColumnFamilyHandle",
          "AbstractRocksIterator",
          "TransactionLogIterator",
          "Transaction",
          "Checkpoint",
          "ExportImportFilesMetaData",
          "BackupEngine",
          "Statistics");

  @Override
  public String name() {
    return "rocksdb";
  }

  @Override
  public void install(SourceContext context) {
    Relocations packages = new Relocations("org.rocksdb.", "RocksObject");
    Natives natives = new Natives(context, packages);
    context.stacks().rules().addAllocator(packages::contain, name -> name.endsWith(".RocksObject"));
    context
        .classes()
        .hookEach(
            RocksDbSource::mayBeRocksDb,
            type -> {
              if (packages.admit(type)) {
                natives.hook(type);
              }
            });
  }

  /** A class loads before its superclass, so nothing but its name can single it out cheaply. */
  private static boolean mayBeRocksDb(String className) {
    return className.startsWith("db.", className.lastIndexOf('.') - 2)
        || className.contains("rocks")
        || className.contains("forst");
  }

  private static final class Handle extends Entry {
    /** The database or batch that an iterator reads, and dies with. */
    volatile @Nullable Entry parent;

    Handle(Birth birth) {
      super(birth, 0);
    }

    boolean hasOutlivedParent() {
      Entry known = parent;
      return known != null && !known.isLive();
    }

    /** What the library keeps or lends is never closed, and would fill the ledger. */
    @Override
    protected boolean endsWithOwner() {
      return origin().ownership() == Ownership.LIBRARY;
    }
  }

  private static final class Natives {
    private final SourceContext context;
    private final Relocations packages;
    private final Handles<Handle> handles;
    private final FieldReader nativeHandle = new FieldReader("nativeHandle_");
    private final FieldReader parent = new FieldReader("parent_");

    /** By native handle, since a snapshot may be released through another Java object. */
    private final Map<Object, Handle> snapshots = new ConcurrentHashMap<>();

    Natives(SourceContext context, Relocations packages) {
      this.packages = packages;
      this.context = context;
      this.handles = new Handles<>(context);
    }

    void hook(Target type) {
      Gate tracked = Gate.when(handles::isTracked);
      Advice born = call -> born(call.self());
      switch (Relocations.simpleNameOf(type.name())) {
        case "AbstractImmutableNativeReference" -> {
          type.require("close()");
          type.after("disOwnNativeHandle()", tracked, call -> handles.forget(call.self()));
        }
        case "RocksObject", "RocksCallbackObject" -> type.after("<init>(", Gate.ARMED, born);
        case "RocksMutableObject" -> {
          type.require("close()");
          type.after("<init>(J)", Gate.ARMED, born);
          type.after("setNativeHandle(JZ)", Gate.EVER_ARMED, this::handleReplaced);
        }
        case "AbstractRocksIterator" -> type.after("<init>(", tracked, this::iteratorMade);
        case "RocksDB" -> {
          type.after("getSnapshot()", Gate.ARMED, this::snapshotTaken);
          type.before("releaseSnapshot(L", Gate.EVER_ARMED, this::releaseSnapshot);
        }
        default -> {}
      }
      // At the end, since listeners may use a database while it closes.
      for (String close : List.of("close()", "closeE()")) {
        if (type.declares(close)) {
          type.after(close, tracked, this::closed);
          type.onThrow(close, this::closed);
        }
      }
      Gate dangling = Gate.when(this::isDangling);
      for (Target.Method method : type.methods()) {
        if (method.canBeHooked() && !NO_USE.contains(method.name())) {
          Point read = new Point.Read("nativeHandle_", "getNativeHandle");
          type.at(read, method.signature(), dangling, this::reportUse);
          // With -ea, an assertion that the handle is owned fails before it is read.
          type.at(new Point.New("AssertionError"), method.signature(), dangling, this::reportUse);
        }
      }
    }

    private void born(Object object) {
      Class<?> type = object.getClass();
      Birth birth = handles.birth(object, Entry.UNKNOWN_SIZE, stack -> ownershipOf(type, stack));
      if (birth != null) {
        handles.admit(object, new Handle(birth));
      }
    }

    private void handleReplaced(Call call) {
      handles.forget(call.self());
      if (Boolean.TRUE.equals(call.argument(1))) {
        born(call.self());
      }
    }

    private void iteratorMade(Call call) throws Throwable {
      Handle iterator = handles.entryOf(call.self());
      if (iterator != null) {
        iterator.parent = handles.entryOf(parent.of(call.self()));
      }
    }

    /** Closing a snapshot does nothing: only its database can release it. */
    private void closed(Call call) {
      Object object = call.self();
      Handle handle = handles.entryOf(object);
      if (handle != null && handle.endsWithOwner()) {
        handles.forget(object);
      } else if (handle != null && handle.isLive() && handle.hasOutlivedParent()) {
        // RocksDB skips the free, which would touch the closed database.
        context.ledger().reportLeak(handle, Cause.TOO_LATE, context.ledger().here(), null);
      } else if (!isA(object.getClass(), "Snapshot")) {
        handles.release(object);
      }
    }

    private void snapshotTaken(Call call) throws Throwable {
      Object snapshot = call.result();
      if (snapshot == null) {
        return;
      }
      Birth birth = handles.birth(snapshot, Entry.UNKNOWN_SIZE, stack -> Ownership.PROGRAM);
      if (birth != null) {
        Handle handle = new Handle(birth);
        context.ledger().admit(handle);
        handles.attach(snapshot, handle);
        snapshots.put(nativeHandle.of(snapshot), handle);
      }
    }

    private void releaseSnapshot(Call call) throws Throwable {
      Object snapshot = call.argument(0);
      if (snapshot == null) {
        return;
      }
      Handle known = handles.entryOf(snapshot);
      if (known != null && !known.isLive()) {
        call.returnInstead(null);
        context.report(Fault.doubleFree(known, context.ledger().here()));
        return;
      }
      Handle handle = snapshots.remove(nativeHandle.of(snapshot));
      if (handle != null) {
        context.ledger().release(handle, context.ledger().here());
      }
      if (handles.isZombie(call.self())) {
        handles.reportCall(call.self());
      }
    }

    private boolean isDangling(Object object) {
      Handle handle = handles.entryOf(object);
      return handle != null && (!handle.isLive() || handle.hasOutlivedParent());
    }

    private void reportUse(Call call) throws Throwable {
      handles.reportCall(handles.isZombie(call.self()) ? call.self() : parent.of(call.self()));
    }

    private Ownership ownershipOf(Class<?> type, Stack stack) {
      StackTraceElement maker = Handles.makerOf(type, stack);
      // With no maker, native code made it on a thread of its own, to lend it to a callback.
      boolean usersOwn =
          maker != null && (!packages.contain(maker.getClassName()) || handsOut(maker, type));
      return usersOwn ? Ownership.PROGRAM : Ownership.LIBRARY;
    }

    private boolean handsOut(StackTraceElement maker, Class<?> type) {
      return maker.getMethodName().endsWith("FromProps")
          || maker.getMethodName().startsWith("getDescriptor")
          || maker.getClassName().endsWith("$BatchResult")
          || (!maker.isNativeMethod() && HANDED_OUT.stream().anyMatch(name -> isA(type, name)));
    }

    private boolean isA(Class<?> type, String simpleName) {
      for (Class<?> each = type; each != null; each = each.getSuperclass()) {
        if (packages.contain(each.getName())
            && Relocations.simpleNameOf(each.getName()).equals(simpleName)) {
          return true;
        }
      }
      return false;
    }
  }
}
