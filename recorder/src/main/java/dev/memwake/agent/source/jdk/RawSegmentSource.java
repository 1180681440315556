package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.allocation.SegmentChecks;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.SegmentCode;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Segments that are made from a raw address, and so are bounded only by the program's word. The
 * JDK's accessors are rewritten when the first of them reaches a tracked block, so a program with
 * none pays nothing.
 */
public final class RawSegmentSource implements Source {
  private static final String HANDLES = "java.lang.invoke.VarHandleSegmentAs";
  private static final String COPIES = "jdk.internal.foreign.SegmentBulkOperations";

  private final NativeBlocks nativeBlocks;

  public RawSegmentSource(NativeBlocks nativeBlocks) {
    this.nativeBlocks = nativeBlocks;
  }

  @Override
  public String name() {
    return "segment-access";
  }

  @Override
  public void install(SourceContext context) {
    if (Runtime.version().feature() >= 22 && context.recorder().settings().sample() == 0) {
      SegmentHooks segments = new SegmentHooks(context, nativeBlocks);
      context.classes().hookIfPossible(SegmentCode.SEGMENT, SegmentCode::hookSegment);
      context
          .classes()
          .hook(
              "jdk.internal.foreign.SegmentFactories",
              type ->
                  type.after(
                      "makeNativeSegmentUnchecked(JJ", Gate.REACHES_BLOCK, segments::attach));
      context
          .classes()
          .hookEach(name -> name.startsWith(HANDLES) || name.equals(COPIES), segments::hookReader);
    }
  }

  private static final class SegmentHooks {
    private final SourceContext context;
    private final SegmentChecks checks;
    private final Set<String> readers = ConcurrentHashMap.newKeySet();

    /** Null until segments are known to have the field, without which its readers would fail. */
    private volatile @Nullable MethodHandle setChecks;

    private boolean tried;

    SegmentHooks(SourceContext context, NativeBlocks nativeBlocks) {
      this.context = context;
      this.checks = new SegmentChecks(context, nativeBlocks);
    }

    void hookReader(Target type) {
      readers.add(type.name());
      if (setChecks != null && type.name().equals(COPIES)) {
        SegmentCode.hookCopies(type);
      } else if (setChecks != null) {
        SegmentCode.hookHandles(type);
      }
    }

    void attach(Call call) throws Throwable {
      MethodHandle known = setChecks;
      known = known == null ? begin() : known;
      if (known != null) {
        Object chosen = checks.of(call.longArgument(0), call.longArgument(1));
        known.invokeExact(Objects.requireNonNull(call.result()), chosen);
      }
    }

    private synchronized @Nullable MethodHandle begin() throws ReflectiveOperationException {
      if (!tried) {
        tried = true;
        try {
          Class<?> segment = Class.forName(SegmentCode.SEGMENT);
          MethodHandle set =
              UnsafeAccess.lookup().findSetter(segment, Gate.STATE_FIELD, Object.class);
          setChecks = set.asType(set.type().erase());
        } catch (NoSuchFieldException e) {
          context.switchOff("segments were in use before the agent, or this JDK's are different");
          return null;
        }
        List<Class<?>> loaded = new ArrayList<>();
        for (String name : readers) {
          loaded.add(Class.forName(name, false, null));
        }
        context.classes().hookAgain(loaded);
      }
      return setChecks;
    }
  }
}
