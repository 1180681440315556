package dev.memwake.agent.source.jdk;

import dev.memwake.agent.runtime.AccessChecks;
import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.SegmentCode;
import dev.memwake.agent.weave.Target;
import dev.memwake.format.Cause;
import dev.memwake.internal.ledger.Entry;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Segments that are made from a raw address, and so are bounded only by the program's word. The
 * JDK's accessors are rewritten when the first of them reaches a tracked block, so a program with
 * none pays nothing.
 */
public final class RawSegmentSource implements Source {
  private static final String HANDLES = "java.lang.invoke.VarHandleSegmentAs";
  private static final String COPIES = "jdk.internal.foreign.SegmentBulkOperations";

  @Override
  public String name() {
    return "segment-access";
  }

  @Override
  public void install(SourceContext context) {
    if (Runtime.version().feature() >= 22 && context.recorder().settings().sample() == 0) {
      Tags tags = new Tags(context);
      context.hookIfPossible(SegmentCode.SEGMENT, SegmentCode::hookSegment);
      context.hook(
          "jdk.internal.foreign.SegmentFactories",
          type -> type.after("makeNativeSegmentUnchecked(JJ", Gate.REACHES_BLOCK, tags::attach));
      context.hookEach(name -> name.startsWith(HANDLES) || name.equals(COPIES), tags::hookReader);
    }
  }

  /** The tag of the segments that lie within one block. They need no check until it is released. */
  private static final class Alarm implements Runnable {
    final @Nullable LongBinaryOperator[] tag = new LongBinaryOperator[2];
    private final LongBinaryOperator[] once;

    Alarm(LongBinaryOperator[] once) {
      this.once = once;
    }

    @Override
    public void run() {
      System.arraycopy(once, 0, tag, 0, tag.length);
    }
  }

  private static final class Tags {
    private final SourceContext context;
    private final LongBinaryOperator[] unbounded;
    private final LongBinaryOperator[] stale;
    private final Set<String> readers = ConcurrentHashMap.newKeySet();

    /** Null until segments are known to have the field, without which its readers would fail. */
    private volatile @Nullable MethodHandle setTag;

    private boolean tried;

    Tags(SourceContext context) {
      AccessChecks checks = new AccessChecks(context);
      this.context = context;
      this.unbounded = new LongBinaryOperator[] {checks::write, checks::read};
      this.stale =
          new LongBinaryOperator[] {
            (address, length) -> checks.judge(address, length, Cause.WRITE),
            (address, length) -> checks.judge(address, length, Cause.READ)
          };
    }

    void hookReader(Target type) {
      readers.add(type.name());
      if (setTag != null && type.name().equals(COPIES)) {
        SegmentCode.hookCopies(type);
      } else if (setTag != null) {
        SegmentCode.hookHandles(type);
      }
    }

    void attach(Call call) throws Throwable {
      MethodHandle known = setTag;
      known = known == null ? begin() : known;
      if (known != null) {
        Object tag = tagFor(call.longArgument(0), call.longArgument(1));
        known.invokeExact(Objects.requireNonNull(call.result()), tag);
      }
    }

    private Object tagFor(long address, long size) {
      Entry guarded = context.recorder().heap().find(address);
      Entry block = guarded == null ? context.foreignHeap().find(address) : guarded;
      // C's blocks have no guards, so only their release can show.
      boolean within =
          block != null
              && (guarded == null
                  || (address >= block.address()
                      && size <= block.address() + block.size() - address));
      if (block == null || !within) {
        return unbounded;
      }
      return block.alarm(() -> new Alarm(stale)) instanceof Alarm alarm ? alarm.tag : stale;
    }

    private synchronized @Nullable MethodHandle begin() throws ReflectiveOperationException {
      if (!tried) {
        tried = true;
        try {
          Class<?> segment = Class.forName(SegmentCode.SEGMENT);
          MethodHandle set = context.lookup().findSetter(segment, Gate.TAG, Object.class);
          setTag = set.asType(set.type().erase());
        } catch (NoSuchFieldException e) {
          context.switchOff("segments were in use before the agent, or this JDK's are different");
          return null;
        }
        List<Class<?>> loaded = new ArrayList<>();
        for (String name : readers) {
          loaded.add(Class.forName(name, false, null));
        }
        context.hookAgain(loaded);
      }
      return setTag;
    }
  }
}
