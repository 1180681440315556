package dev.memwake.agent;

import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.JfrCode;
import dev.memwake.agent.weave.Privileges;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.jfr.Exit;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.jfr.StackTraceIds;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The changes to JFR's own classes. None is a source, so one that fails leaves no gap. */
final class JfrPatches implements Weaver.Client {
  private JfrPatches() {}

  /** Connects JFR's event writer to the ids, which spares it a walk of the stack. */
  static void shareStackWalks(Weaver weaver, StackTraceIds ids) {
    weaver.bridge().onStackTrace(ids::recall, ids::learn);
    weaver.plan(
        new JfrPatches(),
        name -> name.startsWith("jdk.jfr.internal.") && name.endsWith(".EventWriter"),
        JfrCode::hookStackTraces);
  }

  /**
   * On JDK 17 each chunk has a finalizer, which later JDKs do without. If ZGC marks from it first,
   * no cleaner runs in that cycle. With the agent loaded, that was seen to go on for many cycles in
   * a row, in which no direct buffer was freed.
   */
  static void dropChunkFinalizer(Weaver weaver) {
    weaver.plan(
        new JfrPatches(), "jdk.jfr.internal.RepositoryChunk"::equals, JfrCode::emptyFinalizer);
  }

  /**
   * JDK 17.0.15 writes a string that recurs only once, and refers to it from later chunks too. In a
   * second recording, which lacks the first one's chunks, each such site was then null.
   */
  static void spellOutStrings(Weaver weaver) {
    long notPooled = -1;
    if (Runtime.version().feature() < 21) {
      weaver.plan(
          new JfrPatches(),
          "jdk.jfr.internal.StringPool"::equals,
          type -> type.before("addString(", Gate.ARMED, call -> call.returnInstead(notPooled)));
    }
  }

  /**
   * Makes JFR's shutdown hook wait for the application's before it takes JFR's lock. Where that
   * cannot be done, the wait comes later and is shorter, as it is for the library.
   */
  static void awaitShutdownHooks(Weaver weaver, FlightRecorderLink link, Privileges privileges) {
    Collection<Thread> hooks;
    try {
      Field field = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
      @SuppressWarnings("unchecked") // The JDK clears the field at exit, but not the map.
      Map<Thread, Thread> registered = (Map<Thread, Thread>) privileges.open(field).get(null);
      hooks = registered.keySet();
    } catch (ReflectiveOperationException | RuntimeException otherJdk) {
      return;
    }
    weaver.plan(
        new JfrPatches(),
        "jdk.jfr.internal.ShutdownHook"::equals,
        type ->
            type.before(
                "run()V",
                Gate.OPEN,
                call -> {
                  link.exit().awaitHooks(link.isRecording() ? hooks : List.of());
                  if (link.isRecording()) {
                    link.ends().judgeAhead();
                  }
                }));
    weaver.plan(
        new JfrPatches(),
        "java.lang.ApplicationShutdownHooks"::equals,
        type ->
            type.before(
                "runHooks()V",
                Gate.ARMED,
                call -> {
                  if (link.isRecording()) {
                    link.ends().beforeShutdownHooks();
                  }
                }));
    weaver.plan(
        new JfrPatches(),
        "java.lang.Runtime"::equals,
        type ->
            type.before(
                "halt(I)",
                Gate.ARMED,
                call -> {
                  if (link.isRecording() && Exit.hasBegun()) {
                    link.exit().awaitRecordings();
                  }
                }));
  }

  /** Has the blocks judged as a thread sets out to end or dump a recording, before JFR's lock. */
  static void judgeBeforeTheLock(Weaver weaver, FlightRecorderLink link, Privileges privileges) {
    Advice ifRunning =
        call -> {
          Class<?> type = call.self().getClass();
          Object lock =
              privileges
                  .lookup()
                  .unreflectGetter(type.getDeclaredField("recorder"))
                  .invoke(call.self());
          Object state =
              privileges.lookup().unreflect(type.getMethod("getState")).invoke(call.self());
          if (!Thread.holdsLock(lock) && state.toString().equals("RUNNING")) {
            link.ends().judgeAhead();
          }
        };
    weaver.plan(
        new JfrPatches(),
        "jdk.jfr.internal.PlatformRecording"::equals,
        type -> {
          type.before("stop(", Gate.ARMED, ifRunning);
          type.before("dump(", Gate.ARMED, ifRunning);
          type.before(
              "newCopy(Z)",
              Gate.ARMED,
              call -> {
                if (Boolean.TRUE.equals(call.argument(0))) {
                  ifRunning.run(call);
                }
              });
        });
    weaver.plan(
        new JfrPatches(),
        "jdk.jfr.internal.dcmd.DCmdDump"::equals,
        type -> type.before("execute(", Gate.ARMED, call -> link.ends().judgeAhead()));
  }

  @Override
  public void hookFailed(String className, Throwable cause) {
    // JFR then works as it does without the agent.
  }
}
