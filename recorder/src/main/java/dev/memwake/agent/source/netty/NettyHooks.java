package dev.memwake.agent.source.netty;

import dev.memwake.agent.allocation.DirectLimit;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.attach.EarlierBlocks;
import dev.memwake.agent.hooks.EndingThreads;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fate;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.verdict.Shortages;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says where in Netty each step of a buffer's life is seen. */
final class NettyHooks {
  static final String REFUSAL = "IllegalReferenceCountException";

  final Handlers handlers;
  private final SourceContext context;
  private final EndingThreads endingThreads;
  private final Buffers buffers;

  private final NettyFrames frames;
  private final BufferQuarantine quarantine;
  private final BufferBirths births;
  private final RefCounts counts;

  private final boolean sampling;

  NettyHooks(
      SourceContext context,
      NativeBlocks nativeBlocks,
      EndingThreads endingThreads,
      EarlierBlocks earlierBlocks) {
    this.context = context;
    this.endingThreads = endingThreads;
    this.buffers = new Buffers();
    this.handlers = new Handlers(context, buffers);
    this.sampling = context.recorder().settings().sample() > 0;
    this.frames = new NettyFrames(context.stacks().rules());
    this.quarantine = new BufferQuarantine(context, nativeBlocks.pooled());
    nativeBlocks.guarded().whenRoomIsNeeded(quarantine::makeRoom);

    this.births = new BufferBirths(context, buffers, quarantine, sampling);
    this.counts = new RefCounts(context, buffers, quarantine);
    earlierBlocks.whenForgetting(buffers.lateStates::clear);
  }

  void addTo(Target type, String root) {
    frames.addRoot(root);
    if (type.declares("deallocate()")) {
      buffers.noteDeallocation(type);
    }
    switch (type.name().substring(type.name().lastIndexOf('.') + 1)) {
      case "AbstractReferenceCountedByteBuf" -> hookCount(type);
      case "AbstractByteBufAllocator" -> {
        type.before("directBuffer(II)", Gate.TESTING, births::failIfRefused);
        type.before("heapBuffer(II)", Gate.TESTING, births::failIfRefused);
        type.after("directBuffer(II)", Gate.picking(0), births::allocated);
        type.after("heapBuffer(II)", Gate.picking(0), births::allocated);
      }
      case "Unpooled" -> hookWrapping(type);
      case "PooledByteBuf",
          "AdaptivePoolingAllocator$AdaptiveByteBuf",
          "UnpooledDirectByteBuf",
          "UnpooledUnsafeDirectByteBuf",
          "UnpooledUnsafeNoCleanerDirectByteBuf" ->
          hookMemory(type);
      case "AbstractPooledDerivedByteBuf" -> {
        type.after("init(", Gate.ARMED, births::sliced);
        hookRefusal(type, "unwrap()");
      }
      case "CompositeByteBuf", "FixedCompositeByteBuf" -> hookComposite(type);
      case "UnreleasableByteBuf" ->
          type.after("<init>(", Gate.ARMED, call -> births.madeUnreleasable(call.self()));
      // These do not pass a touch on.
      case "SimpleLeakAwareByteBuf",
          "AdvancedLeakAwareByteBuf",
          "AdvancedLeakAwareCompositeByteBuf" ->
          hookTouch(type, Gate.ARMED);
      case "AbstractByteBuf" -> hookRefusal(type, "ensureAccessible()");
      case "ByteBufUtil" -> hookStaticCheck(type);
      case "PlatformDependent" -> hookLimit(type);
      case "SingleThreadEventExecutor" -> hookLoop(type);
      case "FastThreadLocal" ->
          type.before(
              "removeAll()", Gate.ARMED, call -> endingThreads.ending(Thread.currentThread()));
      default -> hookGauges(type);
    }
  }

  /** With the source switched off no release would be seen, and each buffer would seem to leak. */
  void admit(EarlierBlocks.Owner owner) throws Throwable {
    if (context.isTracking()) {
      births.found(owner);
    }
  }

  private void hookCount(Target type) {
    Gate tracked = type.addStateField() ? Gate.HAS_STATE : Gate.when(buffers.lateStates::has);
    type.before("retain()", tracked, call -> counts.retaining(call.self(), 1));
    type.before("retain(I)", tracked, call -> counts.retaining(call.self(), call.longArgument(0)));
    type.before("release()", tracked, call -> counts.releasing(call.self(), 1));
    type.before("release(I)", tracked, call -> counts.releasing(call.self(), call.longArgument(0)));
    type.onThrow("release(", call -> counts.releaseThrew(call.self()));
    type.before(
        "handleRelease(Z)Z",
        tracked,
        call -> {
          if (Boolean.TRUE.equals(call.argument(0))) {
            counts.ended(call);
          }
        });
    type.require("touch(");
    hookTouch(type, tracked);
  }

  private void hookTouch(Target type, Gate gate) {
    if (type.declares("touch(")) {
      type.before("touch()", gate, call -> counts.touched(call.self(), null));
      type.before(
          "touch(Ljava/lang/Object;)", gate, call -> counts.touched(call.self(), call.argument(0)));
    }
  }

  private void hookMemory(Target type) {
    if (type.declares("capacity(I)")) {
      type.after("capacity(I)", Gate.ARMED, call -> births.resized(call.self()));
    }
    if (type.declares("rootParent()")) {
      hookRefusal(type, "rootParent()");
    }
  }

  private void hookWrapping(Target type) {
    if (!sampling) {
      Advice wrapped = call -> births.madeWithoutMemory(call.result());
      type.after("wrappedBuffer([B)", Gate.ARMED, wrapped);
      type.after("wrappedBuffer(Ljava/nio/ByteBuffer;)", Gate.ARMED, wrapped);
    }
  }

  private void hookComposite(Target type) {
    if (!sampling) {
      type.after("<init>(", Gate.ARMED, call -> births.composed(call.self()));
    }
    if (type.declares("newComponent(")) {
      type.after("newComponent(", Gate.ARMED, call -> births.joined(call.self(), call.argument(0)));
    }
    hookTouch(type, Gate.ARMED);
    hookStaticCheck(type);
  }

  private void hookStaticCheck(Target type) {
    if (type.declares("ensureAccessible(L")) {
      type.at(
          new Point.New(REFUSAL),
          "ensureAccessible(L",
          Gate.EVER_ARMED,
          call -> counts.refused(call.argument(0)));
    }
  }

  private void hookRefusal(Target type, String method) {
    type.at(new Point.New(REFUSAL), method, Gate.EVER_ARMED, call -> counts.refused(call.self()));
  }

  /**
   * A loop that is shut down with no quiet period can stop before it closes its channels. Their
   * handlers then never hear of it, which is not the program's fault.
   */
  private void hookLoop(Target type) {
    type.after(
        "confirmShutdown()",
        Gate.ARMED,
        call -> {
          if (Boolean.TRUE.equals(call.result())) {
            Ledger ledger = context.ledger();
            List<Entry> unreleased = ledger.origins().liveEntries(Origin::needsRelease);
            context
                .recorder()
                .verdicts()
                .inUseBy(call.self(), unreleased)
                .forEach(entry -> ledger.settle(entry, Fate.CUT_OFF_BY_SHUTDOWN));
          }
        });
  }

  private void hookLimit(Target type) {
    if (type.declares("incrementMemoryCounter(")) {
      WeakReference<@Nullable ClassLoader> loader = new WeakReference<>(type.loader());
      String name = type.name();
      type.before(
          "incrementMemoryCounter(",
          Gate.EVER_ARMED,
          call -> quarantine.makeRoom(call.longArgument(0)));
      type.at(
          new Point.New("OutOfDirectMemoryError"),
          "incrementMemoryCounter(",
          Gate.ARMED,
          call -> reportShortage(Class.forName(name, false, loader.get()), call.longArgument(0)));
    }
    hookGauges(type);
  }

  private void reportShortage(Class<?> platformDependent, long wanted)
      throws ReflectiveOperationException {
    DirectLimit own = DirectLimit.ofNetty(platformDependent);
    context
        .failures()
        .reportShortage(
            new Shortages.Limit(
                "Netty's limit on direct memory (io.netty.maxDirectMemory)",
                own == null ? Entry.UNKNOWN_SIZE : own.most(),
                Set.of(NettySource.NAME, "arrow", "unsafe", "malloc")),
            wanted);
  }

  private void hookGauges(Target type) {
    for (Target.Method method : type.methods()) {
      if (method.canBeHooked() && NettyFrames.isGauge(method.name())) {
        type.before(method.signature(), Gate.EVER_ARMED, call -> quarantine.drain());
      }
    }
  }
}
