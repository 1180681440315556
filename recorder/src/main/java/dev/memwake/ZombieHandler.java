package dev.memwake;

import dev.memwake.internal.LifeQuestions;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import java.lang.ref.Reference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Stands between a program and one tracked object, and then in that object's place. */
final class ZombieHandler implements InvocationHandler {
  private final Recorder recorder = Recorder.get();
  private final Ledger ledger = recorder.ledger();
  private final String originalClass;
  private final Entry entry;

  private volatile @Nullable Object real;

  /** Kept so that a zombie can still be found in the hash table that it was put in. */
  private volatile @Nullable Object lastHashCode;

  ZombieHandler(Object real) {
    BlockType blockType = BlockType.object("object", real.getClass(), Ownership.PROGRAM);
    this.real = real;
    this.originalClass = real.getClass().getName();
    this.entry = new Entry(ledger.birth(blockType, Entry.UNKNOWN_SIZE), 0);
  }

  static @Nullable ZombieHandler of(@Nullable Object object) {
    return object != null
            && Proxy.isProxyClass(object.getClass())
            && Proxy.getInvocationHandler(object) instanceof ZombieHandler handler
        ? handler
        : null;
  }

  void admit(Object standIn) {
    ledger.admit(entry);
    ledger.watch(entry, standIn);
  }

  void release(Object standIn) {
    endLife(standIn);
    real = null;
  }

  @Override
  public @Nullable Object invoke(Object standIn, Method method, @Nullable Object @Nullable [] args)
      throws Throwable {
    Object target = real;
    if (target == null) {
      return answerAsZombie(standIn, method, args);
    }
    if (isClose(method)) {
      return close(standIn, target, method);
    }
    if (is(method, "equals", 1) && args != null && method.getDeclaringClass() == Object.class) {
      ZombieHandler other = of(args[0]);
      return other == this || target.equals(other == null ? args[0] : other.real);
    }
    Object result = call(target, method, args);
    if (is(method, "hashCode", 0)) {
      lastHashCode = result;
    }
    // A fluent method must not hand out the real object, whose close() would go unseen.
    return result == target && method.getReturnType().isInstance(standIn) ? standIn : result;
  }

  /** A close that throws is no leak, but may have left the object usable, so it makes no zombie. */
  private @Nullable Object close(Object standIn, Object target, Method method) throws Throwable {
    Object result;
    try {
      result = call(target, method, null);
    } finally {
      endLife(standIn);
    }
    real = null;
    return result;
  }

  private void endLife(Object standIn) {
    try {
      ledger.release(entry, ledger.here());
    } finally {
      // Or the stand-in could be collected, and so called a leak, during its own release.
      Reference.reachabilityFence(standIn);
    }
  }

  private @Nullable Object answerAsZombie(
      Object standIn, Method method, @Nullable Object @Nullable [] args) {
    Evidence.Call call = Evidence.Call.on(standIn, originalClass, method.getName());
    if (method.getDeclaringClass() == Object.class) {
      Object hashCode = lastHashCode;
      return switch (method.getName()) {
        case "equals" -> args != null && args[0] == standIn;
        case "hashCode" -> hashCode != null ? hashCode : System.identityHashCode(standIn);
        default -> "released " + call.instance();
      };
    }
    Class<?> result = method.getReturnType();
    if (isClose(method) && (result == void.class || !result.isPrimitive())) {
      return null;
    }
    if (result == boolean.class || result == Boolean.class) {
      Boolean answer = isClose(method) ? Boolean.FALSE : LifeQuestions.answerTo(method.getName());
      if (answer != null) {
        return answer;
      }
    }
    throw recorder.refuse(Fault.zombieCall(entry, call, ledger.here()));
  }

  private static @Nullable Object call(
      Object target, Method method, @Nullable Object @Nullable [] args) throws Throwable {
    try {
      // The interface may not be public.
      method.trySetAccessible();
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static boolean isClose(Method method) {
    return is(method, "close", 0);
  }

  private static boolean is(Method method, String name, int parameters) {
    return method.getName().equals(name) && method.getParameterCount() == parameters;
  }
}
