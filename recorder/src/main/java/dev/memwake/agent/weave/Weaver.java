package dev.memwake.agent.weave;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Puts hooks into the classes that are loaded already, and into others as they load. */
public final class Weaver implements ClassFileTransformer {
  private final Instrumentation instrumentation;
  private final BridgeFields bridge;
  private final List<Plan> plans = new CopyOnWriteArrayList<>();
  private final Hooks hooks = new Hooks();
  private final Reshaped reshaped = new Reshaped();
  private final Observer observer;
  private final AtomicInteger loads = new AtomicInteger();

  /** Hears of each class as it loads, before any plan. It must load none of the application's. */
  public interface Observer {
    void loading(
        @Nullable ClassLoader loader, String name, @Nullable ProtectionDomain domain, byte[] bytes);
  }

  /** Whoever asked for hooks. It runs their advice, and hears when they cannot be put in. */
  public interface Client {
    default void run(Advice advice, Call call) {
      try {
        advice.run(call);
      } catch (Throwable failure) {
        contain(failure);
      }
    }

    /**
     * Deals with a failure in or round an advice. It is null if the heap or the stack had no room
     * for the call. By default the method goes on as it does without the agent.
     */
    default void contain(@Nullable Throwable failure) {}

    void hookFailed(String className, Throwable cause);
  }

  private record Plan(Client client, Predicate<String> wants, Consumer<Target> hooks) {}

  /** Not a lambda, which would add a frame to every walk of the stack. */
  private final class Dispatch implements ObjIntConsumer<@Nullable Object @Nullable []> {
    @Override
    public void accept(@Nullable Object @Nullable [] slots, int id) {
      Hooks.Hook hook = hooks.get(id);
      Call call;
      try {
        call = slots == null ? null : new Call(slots);
      } catch (OutOfMemoryError e) {
        call = null;
      }
      if (call == null || !hook.hasRoomToRun()) {
        hook.client.contain(null);
      } else {
        hook.client.run(hook.advice, call);
        call.throwIfAsked();
      }
    }
  }

  public Weaver(Instrumentation instrumentation, Privileges privileges, Observer observer)
      throws ReflectiveOperationException {
    this.observer = observer;
    this.instrumentation = instrumentation;
    this.bridge = new BridgeFields(privileges);
    bridge.onAdvice(new Dispatch());
  }

  /** Lets gates test their subjects from now on. None has work before the first block is born. */
  public void startGates() {
    bridge.onGates(hooks::get);
  }

  /** Changes each time that a class is loaded. */
  public int loads() {
    return loads.get();
  }

  public BridgeFields bridge() {
    return bridge;
  }

  /**
   * Asks for hooks in each class whose name is wanted. Both functions run while a class loads, so
   * they must load none of the application's.
   */
  public void plan(Client client, Predicate<String> wants, Consumer<Target> hooks) {
    plans.add(new Plan(client, wants, hooks));
  }

  /** Carries out the plans. */
  public void start() {
    // Run each test once first, since a class that it loads would come straight back here.
    plansFor(Weaver.class.getName());
    reshaped.contains(null, Weaver.class.getName());
    // The first hook may run inside a class loader, where it could not load these classes.
    new Call(new Object[0]).throwIfAsked();
    StackRoom.require();
    instrumentation.addTransformer(this, true);
    instrumentation.setNativeMethodPrefix(this, NativeWrapper.PREFIX);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (instrumentation.isModifiableClass(type) && mayGetHooks(type)) {
        loaded.add(type);
      }
    }
    retransform(loaded);
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    // A loader that generates a class often leaves its name to the class file.
    String name =
        (internalName == null ? ClassFiles.nameIn(original) : internalName).replace('/', '.');
    if (redefined == null) {
      loads.incrementAndGet();
      observer.loading(loader, name, domain, original);
    }
    byte[] woven = null;
    for (Plan plan : plansFor(name)) {
      try {
        Target target =
            new Target(
                loader,
                woven == null ? original : woven,
                (gate, advice) -> hooks.add(loader, plan.client(), gate, advice));
        if (redefined != null && !reshaped.contains(loader, name)) {
          target.fixShape();
        }
        plan.hooks().accept(target);
        byte[] rewritten = target.rewrite();
        if (redefined == null && rewritten != null && target.isReshaped()) {
          reshaped.add(loader, name);
        }
        woven = rewritten == null ? woven : rewritten;
      } catch (RuntimeException | LinkageError e) {
        plan.client().hookFailed(name, e);
      }
    }
    return woven;
  }

  /**
   * Carries out the plans for loaded classes anew. It takes all at once, since each call stops the
   * JVM, and one by one only to find which is refused.
   */
  public void retransform(List<Class<?>> classes) {
    try {
      instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
    } catch (UnmodifiableClassException | RuntimeException | LinkageError e) {
      if (classes.size() > 1) {
        classes.forEach(type -> retransform(List.of(type)));
      } else {
        for (Class<?> type : classes) {
          plansFor(type.getName()).forEach(plan -> plan.client().hookFailed(type.getName(), e));
        }
      }
    }
  }

  /**
   * A plan may look at every class of the program's and hook a few. Each class that is transformed
   * again lengthens the JVM's pause, so the plans are first tried on its file.
   */
  private boolean mayGetHooks(Class<?> type) {
    List<Plan> wanting = plansFor(type.getName());
    byte[] file = wanting.isEmpty() || type.getClassLoader() == null ? null : ClassFiles.find(type);
    if (file == null) {
      return !wanting.isEmpty();
    }
    try {
      Target trial = new Target(type.getClassLoader(), file, (gate, advice) -> 0);
      trial.fixShape();
      wanting.forEach(plan -> plan.hooks().accept(trial));
      return trial.hasPatches();
    } catch (RuntimeException | LinkageError reportedByTheRealThing) {
      return true;
    }
  }

  private List<Plan> plansFor(String className) {
    List<Plan> wanting = new ArrayList<>(0);
    for (Plan plan : plans) {
      if (plan.wants().test(className)) {
        wanting.add(plan);
      }
    }
    return wanting;
  }
}
