package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.GuardedAllocations;
import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.FenceCode;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ownership;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Confined, shared, automatic and global arenas, on JDK 22 and later. */
public final class ArenaSource implements Source {
  private static final String ARENA = "jdk.internal.foreign.ArenaImpl";
  private static final String SCOPE = "jdk.internal.foreign.MemorySessionImpl";

  private final GuardedAllocations allocations;

  public ArenaSource(GuardedAllocations allocations) {
    this.allocations = allocations;
  }

  @Override
  public String name() {
    return "arena";
  }

  @Override
  public void install(SourceContext context) {
    // On 21, where arenas are a preview, a scope already owns the files that are mapped in it.
    if (Runtime.version().feature() >= 21) {
      context.classes().hook(SCOPE, FenceCode::keepUntilClosed);
    }
    if (Runtime.version().feature() >= 22) {
      context
          .classes()
          .hook(
              ARENA,
              type -> {
                hook(context, type, "allocate(JJ)");
                hook(context, type, "allocateNoInit(JJ)");
              });

      context
          .classes()
          .hookEach(name -> name.startsWith(ARENA + "$"), type -> bypassPool(context, type));
      context
          .classes()
          .tagCalls(
              (type, method) ->
                  (type.equals("java.lang.foreign.Arena")
                          || type.equals("java.lang.foreign.SegmentAllocator"))
                      && (method.startsWith("allocate") || method.equals("close")));
    }
  }

  @Override
  public Optional<SelfTestCase> selfTest(SourceContext context) {
    return Runtime.version().feature() < 22
        ? Optional.empty()
        : Optional.of(new SelfTestCase("java.lang.foreign.Arena", Segments::allocateOneByte));
  }

  /** The owner is the scope: while a segment is in use, so is its scope, but not its arena. */
  private void hook(SourceContext context, Target type, String method) {

    type.before(
        method,
        Gate.ARMED,
        call -> {
          Ownership ownership = Segments.ownershipIn(Segments.scopeOfArena(call.self()));
          allocations.expect(context, BlockType.memory(name(), ownership), call.longArgument(0));
        });
    type.after(
        method,
        Gate.EVER_ARMED,
        call -> {
          Object segment = Objects.requireNonNull(call.result());
          allocations.deliver(context, Segments.addressOf(segment), Segments.scopeOf(segment));
        });
    type.onThrow(method, call -> allocations.cancel(context));
  }

  /**
   * After JDK 25, a subclass serves small confined blocks from a pool, where they could have no
   * guards. While the agent tracks, each of its allocating methods gives way to the plain arena's.
   */
  private static void bypassPool(SourceContext context, Target type) {
    for (Target.Method method : type.methods()) {
      if (type.parents().contains(ARENA)
          && method.canBeHooked()
          && method.name().startsWith("allocate")) {
        Inherited inherited = new Inherited(method);
        type.before(
            method.signature(),
            Gate.ARMED,
            call -> context.thread().asTheProgram(() -> inherited.call(call)));
      }
    }
  }

  /** The method that a subclass's overrides, if it overrides one. */
  private static final class Inherited extends ClassValue<Optional<MethodHandle>> {

    private final Target.Method method;

    Inherited(Target.Method method) {

      this.method = method;
    }

    void call(Call call) {
      MethodHandle plain = get(call.self().getClass()).orElse(null);
      if (plain != null) {
        List<@Nullable Object> arguments = new ArrayList<>(List.of(call.self()));
        for (int index = 0; index < plain.type().parameterCount() - 1; index++) {
          arguments.add(call.argument(index));
        }
        try {
          call.returnInstead(plain.invokeWithArguments(arguments));
        } catch (Throwable refused) {
          call.throwInstead(refused);
        }
      }
    }

    @Override
    protected Optional<MethodHandle> computeValue(Class<?> type) {
      MethodType signature = MethodType.fromMethodDescriptorString(method.descriptor(), null);
      try {
        return Optional.of(
            UnsafeAccess.lookup()
                .findSpecial(type.getSuperclass(), method.name(), signature, type));
      } catch (ReflectiveOperationException notAnOverride) {
        return Optional.empty();
      }
    }
  }
}
