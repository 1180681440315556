package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.LifeQuestions;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.search.Threads;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Reports the calls on described handles that come after their release, or their parent's. */
final class ZombieCalls {
  private static final Set<String> OF_ANY_OBJECT =
      Set.of(
          "toString()Ljava/lang/String;",
          "hashCode()I",
          "equals(Ljava/lang/Object;)Z",
          "finalize()V",
          // Groovy asks this before each call, legal or not.
          "getMetaClass()Lgroovy/lang/MetaClass;");

  private final SourceContext context;
  private final Handles<HandleEntry> objects;
  private final NativeUses nativeUses;

  /** The names of each hooked class's instance methods, since a frame does not say. */
  private final Map<String, Set<String>> instanceMethods = new ConcurrentHashMap<>();

  ZombieCalls(SourceContext context, Handles<HandleEntry> objects, NativeUses nativeUses) {
    this.nativeUses = nativeUses;
    this.context = context;
    this.objects = objects;
    context.ledger().stacks().whenUnloaded(gone -> gone.names().forEach(instanceMethods::remove));
  }

  void hook(Target type, List<Description> descriptions) {
    Set<String> names = ConcurrentHashMap.newKeySet();
    for (Target.Method method : type.methods()) {
      if (!Modifier.isStatic(method.access())) {
        names.add(method.name());
      }
      List<Description> forbidding =
          descriptions.stream().filter(each -> isCallable(method) && each.forbids(method)).toList();
      if (!forbidding.isEmpty()) {
        type.before(method.signature(), Gate.when(it -> isClosed(it, forbidding)), this::called);
      }
    }
    instanceMethods.put(type.name(), names);
  }

  private static boolean isCallable(Target.Method method) {
    return method.canBeHooked()
        && (method.access() & (Modifier.STATIC | Modifier.PRIVATE)) == 0
        && !method.isSynthetic()
        && !method.name().equals("<init>");
  }

  static boolean isAlwaysLegal(Target.Method method) {
    String descriptor = method.descriptor();
    boolean isQuestion = descriptor.equals("()Z") || descriptor.equals("()Ljava/lang/Boolean;");
    return method.name().equals("close")
        || (isAClose(method.name()) && descriptor.equals("()V"))
        || method.name().equals("closeAsync")
        || OF_ANY_OBJECT.contains(method.signature())
        || (isQuestion && LifeQuestions.answerTo(method.name()) != null);
  }

  /** Also {@code closeQuietly} and its like, but not {@code closest}. */
  private static boolean isAClose(String name) {
    int end = "close".length();
    return name.startsWith("close")
        && (name.length() == end || Character.isUpperCase(name.charAt(end)));
  }

  private boolean isClosed(Object object, List<Description> among) {
    HandleEntry entry = objects.entryAtCall(object);
    return entry != null
        && entry.zombieBehind() != null
        && entry.closing.get() == 0
        && among.contains(entry.description);
  }

  private void called(Call call) {
    Object zombie = call.self();
    HandleEntry entry = objects.entryOf(zombie);
    Stack callers = context.ledger().stacks().walkAfresh();
    StackTraceElement callee = callers.frameAt(0);
    if (entry == null || callee == null) {
      return;
    }
    Predicate<StackTraceElement> own = instanceFramesOf(zombie.getClass());
    // A bridge method has the name of the one that it calls.
    Predicate<StackTraceElement> entrance =
        own.and(frame -> frame.getMethodName().equals(callee.getMethodName()));
    if (!isOwnAffair(entry, callers, own, entrance) && !isFlushedByClose(callers, callee)) {
      Trace here = context.ledger().here();
      entry.reported = true;
      Stack blamed = context.stacks().rules().blameCaller(here.stack(), entrance);
      nativeUses.report(zombie, entry, false, new Trace(here.thread(), blamed));
    }
  }

  /**
   * Whether another of the zombie's methods may be the caller: one that is legal after close(), or
   * began before it, or has been reported itself. A frame does not say which instance it runs on.
   */
  private static boolean isOwnAffair(
      HandleEntry entry,
      Stack callers,
      Predicate<StackTraceElement> own,
      Predicate<StackTraceElement> entrance) {
    StackTraceElement caller = callers.newest(entrance.negate());
    HandleEntry zombie = Objects.requireNonNullElse(entry.zombieBehind(), entry);
    Trace closed = zombie.released();
    if (caller == null || !own.test(caller) || closed == null) {
      return false;
    }
    Predicate<StackTraceElement> underWay =
        frame -> closed.stack().newest(earlier -> Threads.isSameMethod(earlier, frame)) != null;
    return entry.reported
        || zombie.closingThread != threadId()
        || closed.stack().mayBeCut()
        || !closed.stack().hasCallers()
        || callers.mayBeCut()
        || callers.newest(own.and(entrance.negate()).and(underWay.or(ZombieCalls::mayBeLegal)))
            != null;
  }

  @SuppressWarnings("deprecation") // Thread.threadId() is not in JDK 17.
  static long threadId() {
    return Thread.currentThread().getId();
  }

  private static boolean mayBeLegal(StackTraceElement frame) {
    String name = frame.getMethodName();
    return isAClose(name)
        || LifeQuestions.answerTo(name) != null
        || OF_ANY_OBJECT.stream().anyMatch(signature -> signature.startsWith(name + "("));
  }

  /** Some of the JDK's streams flush the one that they wrap at each close(), even a second. */
  private static boolean isFlushedByClose(Stack stack, StackTraceElement callee) {
    if (!callee.getMethodName().equals("flush")) {
      return false;
    }
    StackTraceElement reason =
        stack.newest(frame -> !frame.getMethodName().matches("flush|implFlush"));
    return reason != null
        && reason.getMethodName().matches("close|implClose")
        && FrameRules.isJdkAtWork(reason);
  }

  private Predicate<StackTraceElement> instanceFramesOf(Class<?> type) {
    List<String> lineage = Ancestry.namesOf(type);
    return frame ->
        lineage.contains(frame.getClassName())
            && instanceMethods
                .getOrDefault(frame.getClassName(), Set.of())
                .contains(frame.getMethodName());
  }
}
