package dev.memwake.agent.weave;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The advice behind each id in rewritten code. An id is used again once its loader is collected.
 */
final class Hooks {
  private final ReferenceQueue<ClassLoader> unloaded = new ReferenceQueue<>();
  private final Deque<Integer> freeIds = new ArrayDeque<>();
  private volatile @Nullable Hook[] table = new Hook[64];
  private int count;

  /** As a predicate it is its gate's test, with any failure kept from the program. */
  static final class Hook extends PhantomReference<ClassLoader> implements Predicate<Object> {
    final int id;
    final Weaver.Client client;
    final Advice advice;
    private final Gate gate;
    private boolean hasRun;

    private Hook(
        Hooks hooks,
        int id,
        @Nullable ClassLoader loader,
        Weaver.Client client,
        Gate gate,
        Advice advice) {
      super(loader, hooks.unloaded);
      this.id = id;
      this.client = client;
      this.gate = gate;
      this.advice = advice;
    }

    /**
     * Whether its advice may run. The first run links the advice's code, which needs some stack.
     */
    boolean hasRoomToRun() {
      // To skip the advice on a free would hand a guarded block to C.
      if (!hasRun && gate != Gate.HELD) {
        try {
          StackRoom.require();
        } catch (StackOverflowError full) {
          return false;
        }
        hasRun = true;
      }
      return true;
    }

    @Override
    public boolean test(Object subject) {
      try {
        return gate.isOpenFor(subject);
      } catch (RuntimeException | Error failure) {
        client.contain(failure);
        return false;
      }
    }
  }

  Hook get(int id) {
    return Objects.requireNonNull(table[id]);
  }

  synchronized int add(
      @Nullable ClassLoader loader, Weaver.Client client, Gate gate, Advice advice) {
    for (Object gone = unloaded.poll(); gone != null; gone = unloaded.poll()) {
      table[((Hook) gone).id] = null;
      freeIds.add(((Hook) gone).id);
    }
    int id = freeIds.isEmpty() ? count++ : freeIds.remove();
    @Nullable Hook[] hooks = id < table.length ? table : Arrays.copyOf(table, 2 * id);
    hooks[id] = new Hook(this, id, loader, client, gate, advice);
    table = hooks;
    return id;
  }
}
