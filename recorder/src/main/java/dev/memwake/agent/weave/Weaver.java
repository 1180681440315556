package dev.memwake.agent.weave;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Puts hooks into the classes that are loaded already, and into others as they load. */
public final class Weaver implements ClassFileTransformer {
  private final Instrumentation instrumentation;
  private final BridgeFields bridge;
  private final List<Plan> plans = new CopyOnWriteArrayList<>();
  private volatile Hook[] hooks = new Hook[64];
  private int hookCount;

  /** Whoever asked for hooks. It runs their advice, and hears when they cannot be put in. */
  public interface Client {
    void run(Advice advice, Call call);

    void hookFailed(String className, Throwable cause);
  }

  private record Plan(Client client, Predicate<String> wants, Consumer<Target> hooks) {}

  private record Hook(Client client, Advice advice) {}

  /** Not a lambda, which would add a frame to every walk of the stack. */
  private final class Dispatch implements ObjIntConsumer<@Nullable Object[]> {
    @Override
    public void accept(@Nullable Object[] slots, int id) {
      Hook hook = hooks[id];
      Call call = new Call(slots);
      hook.client().run(hook.advice(), call);
      call.throwIfAsked();
    }
  }

  public Weaver(Instrumentation instrumentation, Privileges privileges)
      throws ReflectiveOperationException {
    this.instrumentation = instrumentation;
    this.bridge = new BridgeFields(privileges);
    bridge.onAdvice(new Dispatch());
  }

  /** Lets cues run from now on. None has work before the first block is born. */
  public void startCues() {
    bridge.onCue(
        (subject, id) -> {
          Hook hook = hooks[id];
          if (hook.advice() instanceof Cue cue && cue.when().test(subject)) {
            hook.client().run(cue, Call.on(subject));
          }
        });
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
    // The first hook may run inside a class loader, where it could not load this class.
    Call.on(this);
    instrumentation.addTransformer(this, true);
    instrumentation.setNativeMethodPrefix(this, NativeWrapper.PREFIX);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (instrumentation.isModifiableClass(type) && !plansFor(type.getName()).isEmpty()) {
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
    if (internalName == null) {
      return null;
    }
    String name = internalName.replace('/', '.');
    byte[] woven = null;
    for (Plan plan : plansFor(name)) {
      try {
        Target target =
            new Target(loader, woven == null ? original : woven, advice -> add(plan, advice));
        plan.hooks().accept(target);
        byte[] rewritten = target.rewrite();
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

  private List<Plan> plansFor(String className) {
    List<Plan> wanting = new ArrayList<>(0);
    for (Plan plan : plans) {
      if (plan.wants().test(className)) {
        wanting.add(plan);
      }
    }
    return wanting;
  }

  private synchronized int add(Plan plan, Advice advice) {
    Hook[] table = hookCount < hooks.length ? hooks : Arrays.copyOf(hooks, 2 * hookCount);
    table[hookCount] = new Hook(plan.client(), advice);
    hooks = table;
    return hookCount++;
  }
}
