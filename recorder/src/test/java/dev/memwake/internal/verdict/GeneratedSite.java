package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import fixtures.Service;
import fixtures.Service.Page;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Timer;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** One site of a generated program: a holder's shape, a life, and a name that may mislead. */
final class GeneratedSite {
  static final int SECONDS = 10;

  private static final int INDEX_SLOTS = 2048;

  enum Shape {
    FIELD,
    MAP,
    QUEUE,
    CHAIN,
    THREAD_LOCAL,
    TIMER,
    LOCAL_VARIABLE,
    NATIVE_INDEX
  }

  enum Life {
    POOL,
    LRU,
    /** A cache that fills up, and then seldom admits a block. */
    FULL_CACHE,
    IN_FLIGHT,
    BATCH,
    PILE,
    LOST
  }

  /** What the sites of one program share. */
  record Setting(
      Program program, Timer timer, List<Page> variable, boolean sampled, boolean late) {}

  /** The ledger has no entry for one that the sampler passed over. */
  private record Held(long address, Entry entry, Runnable removal) {}

  final Shape shape;
  final Life life;
  final Stack stack;

  private final Setting setting;
  private final Random random;
  private final String name;
  private final int size;
  private final int perSecond;

  /** Of a leak's blocks, one in this many is not released. */
  private final int leakOneIn;

  private final boolean strictOrder;
  private final List<Held> held = new ArrayList<>();
  private final LongFunction<Runnable> holder;
  private int lost;

  GeneratedSite(Setting setting, int line, Random random) {
    this.setting = setting;
    this.random = random;
    this.stack = setting.program().line(line);
    this.shape = pick(Shape.values());
    this.life =
        shape == Shape.FIELD
            ? pick(Life.POOL, Life.LRU, Life.IN_FLIGHT, Life.LOST)
            : pick(Life.values());
    this.name =
        pick("orders", "spooledUploads", "freeList", "idlePool", "leaked", "outputBufferPool");
    this.size = shape == Shape.FIELD ? 1 : pick(3, 12, 40, 150);
    this.perSecond = pick(20, 40, 80);
    this.leakOneIn = pick(1, 2, 3);
    this.strictOrder = random.nextBoolean();
    this.holder = newHolder();
  }

  /** The tracked blocks that are leaks. */
  int leaked() {
    return life == Life.PILE
        ? (int) held.stream().filter(each -> each.entry() != null).count()
        : lost;
  }

  /** Does one of the 80 steps of a second. */
  void step(int second, int step) {
    if (step % (80 / perSecond) != 0) {
      return;
    }
    switch (life) {
      case POOL -> {
        while (second == 0 && held.size() < size) {
          held.add(allocate());
        }
        useOne();
      }
      case LRU -> {
        if (held.size() == size) {
          // The first fifth are hot, and are never evicted.
          release(strictOrder ? 0 : size / 5 + random.nextInt(size - size / 5));
        }
        held.add(allocate());
      }
      case FULL_CACHE -> {
        held.add(allocate());
        if (held.size() > size) {
          release(strictOrder || random.nextInt(50) > 0 ? size : random.nextInt(size));
        }
        useOne();
      }
      case IN_FLIGHT -> startARequest(second == SECONDS - 1);
      case BATCH -> {
        for (int left = held.size() == size ? size : 0; left > 0; left--) {
          release(strictOrder ? 0 : left - 1);
        }
        held.add(allocate());
      }
      case PILE, LOST -> leakOrRelease();
    }
  }

  @Override
  public String toString() {
    return "%s in %s named %s, size %d, %d a second, 1 in %d, strict %b"
        .formatted(life, shape, name, size, perSecond, leakOneIn, strictOrder);
  }

  private void useOne() {
    Program.write(held.get(random.nextInt(held.size())).address() + 8, random.nextInt());
  }

  private void startARequest(boolean backEndStalls) {
    while (held.size() >= size || (!backEndStalls && held.size() > 2)) {
      release(strictOrder ? 0 : random.nextInt(held.size()));
    }
    held.add(allocate());
  }

  private void leakOrRelease() {
    held.add(allocate());
    if (random.nextInt(leakOneIn) != 0) {
      release(held.size() - 1);
    } else if (life == Life.LOST) {
      Held dropped = held.remove(held.size() - 1);
      dropped.removal().run();
      lost += dropped.entry() == null ? 0 : 1;
    }
  }

  private Held allocate() {
    Program program = setting.program();
    long address = program.untracked(Program.BLOCK_BYTES);
    boolean picked = !setting.sampled() || random.nextBoolean();
    Entry entry =
        picked
            ? program.track(stack, address, Program.BLOCK_BYTES, setting.sampled() ? 2 : 1)
            : null;
    return new Held(address, entry, holder.apply(address));
  }

  private void release(int index) {
    Held block = held.remove(index);
    block.removal().run();
    if (block.entry() != null) {
      setting.program().ledger.release(block.entry(), Trace.onThisThread(stack));
    }
  }

  /** Keeps an address, and returns how to let go of it. */
  private LongFunction<Runnable> newHolder() {
    return switch (shape) {
      case FIELD -> {
        Page page = keep(new Page(0));
        yield address -> {
          page.address = address;
          return () -> page.address = 0;
        };
      }
      case MAP -> {
        Map<Object, Page> map =
            keep(random.nextBoolean() ? new ConcurrentHashMap<>() : new LinkedHashMap<>());
        yield address -> {
          Object key = new Object();
          map.put(key, new Page(address));
          return () -> map.remove(key);
        };
      }
      case QUEUE -> {
        Queue<Long> queue =
            keep(random.nextBoolean() ? new LinkedBlockingQueue<>() : new ArrayDeque<>());
        yield address -> {
          queue.add(address);
          return () -> queue.remove(address);
        };
      }
      case CHAIN -> {
        Page head = keep(new Page(0));
        yield address -> link(head, new Page(address));
      }
      case THREAD_LOCAL -> address -> inAThreadLocal(new Page(address));
      case TIMER ->
          address ->
              emptying(new Page(address), page -> setting.timer().schedule(page, 3_600_000, 1000));
      case LOCAL_VARIABLE -> address -> emptying(new Page(address), setting.variable()::add);
      case NATIVE_INDEX -> newIndex();
    };
  }

  private LongFunction<Runnable> newIndex() {
    Program program = setting.program();
    long index = program.untracked(INDEX_SLOTS * 12L);
    if (!setting.late() && !setting.sampled()) {
      program.track(program.line(0), index, INDEX_SLOTS * 12L, 1);
    }
    keep(new Page(index));
    int[] slots = {0};
    return address -> {
      long slot = index + 12L * slots[0]++;
      Program.write(slot, address);
      return () -> Program.write(slot, 0);
    };
  }

  private static Runnable link(Page head, Page page) {
    page.next = head.next;
    head.next = page;
    return () -> {
      Page before = head;
      while (before.next != page) {
        before = before.next;
      }
      before.next = page.next;
    };
  }

  private Runnable inAThreadLocal(Page page) {
    ThreadLocal<Page> local = new ThreadLocal<>();
    local.set(page);
    return local::remove;
  }

  private static Runnable emptying(Page page, Consumer<Page> holder) {
    holder.accept(page);
    return () -> page.address = 0;
  }

  /** Lets go of what outlasts the program. */
  void end() {
    held.forEach(each -> each.removal().run());
  }

  private <T> T keep(T value) {
    Service service = new Service();
    try {
      Service.class.getField(name).set(service, value);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
    Service.ALL.add(service);
    return value;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
