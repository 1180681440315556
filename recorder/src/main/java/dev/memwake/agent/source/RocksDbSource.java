package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.FieldReader;
import dev.memwake.agent.track.Handles;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Cue;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Standing;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * RocksDB's objects that own a native handle. A use is a read of that handle, so a closed object is
 * caught as an argument too, and before the native code that would crash on it.
 */
final class RocksDbSource implements Source {
  private static final String PACKAGE = "org.rocksdb.";

  /** These read the handle in order to give it up, or only to hand the number to their caller. */
  private static final Set<String> NO_USE =
      Set.of("close", "closeE", "dispose", "disposeInternal", "releaseSnapshot", "getNativeHandle");

  /** What the library's methods make for their callers to close. It keeps or lends the rest. */
  private static final List<String> HANDED_OUT =
      List.of(
          "org.rocksdb.RocksDB",
          "org.rocksdb.ColumnFamilyHandle",
          "org.rocksdb.AbstractRocksIterator",
          "org.rocksdb.TransactionLogIterator",
          "org.rocksdb.Transaction",
          "org.rocksdb.Checkpoint",
          "org.rocksdb.ExportImportFilesMetaData",
          "org.rocksdb.BackupEngine",
          "org.rocksdb.Statistics");

  @Override
  public String name() {
    return "rocksdb";
  }

  @Override
  public void install(Channel channel) {
    channel.frameRules().addLibrary(RocksDbSource::isRocksDb);
    channel.hookEach(RocksDbSource::isRocksDb, new Natives(channel)::hook);
  }

  private static boolean isRocksDb(String className) {
    return className.startsWith(PACKAGE);
  }

  private static final class Handle extends Entry {
    /** The database or batch that an iterator reads, and dies with. */
    volatile @Nullable Entry parent;

    Handle(Birth birth) {
      super(birth, 0);
    }

    /** What the library keeps or lends is never closed, and would fill the ledger. */
    @Override
    protected boolean endsWithOwner() {
      return origin().standing() == Standing.POOL;
    }
  }

  private static final class Natives {
    private final Channel channel;
    private final Handles<Handle> handles;
    private final FieldReader nativeHandle;
    private final FieldReader parent;

    /** By native handle, since a snapshot may be released through another Java object. */
    private final Map<Object, Handle> snapshots = new ConcurrentHashMap<>();

    Natives(Channel channel) {
      this.channel = channel;
      this.handles = new Handles<>(channel);
      this.nativeHandle = new FieldReader(channel, "nativeHandle_");
      this.parent = new FieldReader(channel, "parent_");
    }

    void hook(Target type) {
      Cue born = new Cue(object -> channel.isTracking(), call -> born(call.self()));
      switch (type.name().substring(PACKAGE.length())) {
        case "AbstractImmutableNativeReference" -> {
          type.require("close()");
          type.onReturn("disOwnNativeHandle()", ifTracked(call -> handles.forget(call.self())));
        }
        case "RocksObject", "RocksCallbackObject" -> type.onReturn("<init>(", born);
        case "RocksMutableObject" -> {
          type.require("close()");
          type.onReturn("<init>(J)", born);
          type.after("setNativeHandle(JZ)", this::handleReplaced);
        }
        case "AbstractRocksIterator" -> type.onReturn("<init>(", ifTracked(this::iteratorMade));
        case "RocksDB" -> {
          type.after("getSnapshot()", this::snapshotTaken);
          type.before("releaseSnapshot(L", this::releaseSnapshot);
        }
        default -> {}
      }
      // At the end, since listeners may use a database while it closes.
      for (String close : List.of("close()", "closeE()")) {
        if (type.declares(close)) {
          type.onReturn(close, ifTracked(this::closed));
          type.onThrow(close, this::closed);
        }
      }
      type.onRead(
          method -> !NO_USE.contains(method.name()),
          "nativeHandle_",
          "getNativeHandle",
          new Cue(this::isDangling, this::reportUse));
    }

    private Cue ifTracked(Advice advice) {
      return new Cue(handles::isTracked, advice);
    }

    private void born(Object object) {
      Class<?> type = object.getClass();
      Birth birth = handles.birth(object, Entry.UNKNOWN_SIZE, stack -> standingOf(type, stack));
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
      } else if (!Handles.extendsClass(object.getClass(), PACKAGE + "Snapshot")) {
        handles.release(object);
      }
    }

    private void snapshotTaken(Call call) throws Throwable {
      Object snapshot = call.result();
      if (snapshot == null) {
        return;
      }
      Birth birth = handles.birth(snapshot, Entry.UNKNOWN_SIZE, stack -> Standing.EXPLICIT);
      if (birth != null) {
        Handle handle = new Handle(birth);
        channel.ledger().admit(handle);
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
        channel.report(Fault.doubleFree(known, channel.ledger().here()));
        return;
      }
      Handle handle = snapshots.remove(nativeHandle.of(snapshot));
      if (handle != null) {
        channel.ledger().release(handle, channel.ledger().here());
      }
      if (handles.isZombie(call.self())) {
        handles.reportCall(call.self());
      }
    }

    private boolean isDangling(Object object) {
      Handle handle = handles.entryOf(object);
      if (handle == null) {
        return false;
      }
      Entry database = handle.parent;
      return !handle.isLive() || (database != null && !database.isLive());
    }

    private void reportUse(Call call) throws Throwable {
      handles.reportCall(handles.isZombie(call.self()) ? call.self() : parent.of(call.self()));
    }

    private static Standing standingOf(Class<?> type, Stack stack) {
      StackTraceElement maker = Handles.makerOf(type, stack);
      // With no maker, native code made it on a thread of its own, to lend it to a callback.
      boolean usersOwn =
          maker != null && (!isRocksDb(maker.getClassName()) || handsOut(maker, type));
      return usersOwn ? Standing.EXPLICIT : Standing.POOL;
    }

    private static boolean handsOut(StackTraceElement maker, Class<?> type) {
      return maker.getMethodName().endsWith("FromProps")
          || maker.getClassName().endsWith("$BatchResult")
          || (!maker.isNativeMethod()
              && HANDED_OUT.stream().anyMatch(name -> Handles.extendsClass(type, name)));
    }
  }
}
