package dev.memwake.agent.hooks;

import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.BridgeFields;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Target;
import dev.memwake.agent.weave.Weaver;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Puts one source's hooks into classes. */
public final class ClassHooks {
  private final SourceContext context;
  private final Weaver weaver;
  private final Client required = new Client(true);

  ClassHooks(SourceContext context) {
    this.context = context;
    this.weaver = context.tracking.weaver;
  }

  /** Asks for hooks in the class with this name. */
  public void hook(String className, Consumer<Target> hooks) {
    hookEach(className::equals, hooks);
  }

  /** The same, for a source that finds out by itself whether they are there when it needs them. */
  public void hookIfPossible(String className, Consumer<Target> hooks) {
    weaver.plan(new Client(false), className::equals, hooks);
  }

  /** Asks for hooks in each class whose name is wanted. Neither function may load a class. */
  public void hookEach(Predicate<String> className, Consumer<Target> hooks) {
    weaver.plan(required, className, hooks);
  }

  /** Asks again for the hooks of classes that are loaded. It stops the JVM for a moment. */
  public void hookAgain(List<Class<?>> classes) {
    weaver.retransform(classes);
  }

  /**
   * Names the methods, by class and name, through which a program takes or releases this source's
   * blocks. Its own calls of them, and its libraries', need no walk of the stack once they are hot.
   */
  public void tagCalls(BiPredicate<String, String> method) {
    context.tracking.tags.add(context.source(), method, true);
  }

  /** The same, but a library's calls get no tag. */
  public void tagOwnCalls(BiPredicate<String, String> method) {
    context.tracking.tags.add(context.source(), method, false);
  }

  /** For the hooks that are too hot to be advice. */
  public BridgeFields bridge() {
    return weaver.bridge();
  }

  private final class Client implements Weaver.Client {
    private final boolean needsHooks;

    Client(boolean needsHooks) {
      this.needsHooks = needsHooks;
    }

    @Override
    public void run(Advice advice, Call call) {
      try {
        ThreadState thread = context.thread();
        thread.enter();
        try {
          advice.run(call);
        } finally {
          thread.leave();
        }
      } catch (Throwable failure) {
        context.contain(failure);
      }
    }

    @Override
    public void contain(@Nullable Throwable failure) {
      context.contain(failure);
    }

    @Override
    public void hookFailed(String className, Throwable cause) {
      if (needsHooks) {
        context.switchOff(reasonFor(className, cause));
      }
    }
  }

  private static String reasonFor(String className, Throwable cause) {
    if (cause instanceof Target.TooLate) {
      return cause.getMessage()
          + ", so its native methods cannot be hooked. Start the process with -javaagent.";
    }
    return cause instanceof Target.Mismatch
        ? "this version is not one that Memwake knows (" + cause.getMessage() + ")"
        : className + " cannot be hooked (" + cause + ")";
  }
}
