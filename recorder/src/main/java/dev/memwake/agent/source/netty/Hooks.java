package dev.memwake.agent.source.netty;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import java.util.regex.Pattern;

/** Says where in Netty each step of a buffer's life is seen. */
final class Hooks {
  static final String REFUSAL = "IllegalReferenceCountException";

  /** The methods through which a program could notice that memory is being held back. */
  private static final Pattern GAUGE =
      Pattern.compile("(used|pinned)(Direct|Heap)Memory|num(Active\\w+|\\w*Deallocations)");

  private final NettyFrames frames;
  private final BufferQuarantine quarantine;
  private final Births births;
  private final Counting counting;
  private final EventLoops eventLoops;
  private final boolean sampling;

  Hooks(Channel channel) {
    Buffers buffers = new Buffers(channel.lookup());
    this.sampling = channel.recorder().settings().sample() > 0;
    this.frames = new NettyFrames(channel.frameRules());
    this.quarantine = new BufferQuarantine(channel);
    this.eventLoops = new EventLoops(channel, buffers, frames);
    this.births = new Births(channel, buffers, quarantine, eventLoops, sampling);
    this.counting = new Counting(channel, buffers, quarantine);
  }

  void addTo(Target type, String root) {
    frames.addRoot(root);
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
        type.onNew("unwrap()", REFUSAL, call -> counting.refused(call.self()));
      }
      case "CompositeByteBuf", "FixedCompositeByteBuf" -> hookComposite(type);
      case "UnreleasableByteBuf" ->
          type.after("<init>(", Gate.ARMED, call -> births.madeUnreleasable(call.self()));
      // These do not pass a touch on.
      case "SimpleLeakAwareByteBuf",
          "AdvancedLeakAwareByteBuf",
          "AdvancedLeakAwareCompositeByteBuf" ->
          hookTouch(type, Gate.ARMED);
      case "AbstractByteBuf" ->
          type.onNew("ensureAccessible()", REFUSAL, call -> counting.refused(call.self()));
      case "ByteBufUtil" -> hookStaticCheck(type);
      case "PlatformDependent" -> hookLimit(type);
      case "SingleThreadEventExecutor" -> hookLoop(type);
      default -> hookGauges(type);
    }
  }

  private void hookCount(Target type) {
    type.addTag();
    type.before("retain()", Gate.TAGGED, call -> counting.retaining(call.self(), 1));
    type.before(
        "retain(I)", Gate.TAGGED, call -> counting.retaining(call.self(), call.longArgument(0)));
    type.before("release()", Gate.TAGGED, call -> counting.releasing(call.self(), 1));
    type.before(
        "release(I)", Gate.TAGGED, call -> counting.releasing(call.self(), call.longArgument(0)));
    type.onThrow("release(", call -> counting.releaseThrew(call.self()));
    type.before(
        "handleRelease(Z)Z",
        Gate.TAGGED,
        call -> {
          if (Boolean.TRUE.equals(call.argument(0))) {
            counting.ended(call);
          }
        });
    hookTouch(type, Gate.TAGGED);
  }

  private void hookTouch(Target type, Gate gate) {
    if (gate == Gate.TAGGED || type.declares("touch(")) {
      type.before("touch()", gate, call -> counting.touched(call.self(), null));
      type.before(
          "touch(Ljava/lang/Object;)",
          gate,
          call -> counting.touched(call.self(), call.argument(0)));
    }
  }

  private void hookMemory(Target type) {
    if (type.declares("capacity(I)")) {
      type.after("capacity(I)", Gate.ARMED, call -> births.resized(call.self()));
    }
    if (type.declares("rootParent()")) {
      type.onNew("rootParent()", REFUSAL, call -> counting.refused(call.self()));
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
      type.onNew("ensureAccessible(L", REFUSAL, call -> counting.refused(call.argument(0)));
    }
  }

  private void hookLoop(Target type) {
    type.after("<init>(", call -> eventLoops.add(call.self()));
    type.after(
        "confirmShutdown()",
        Gate.ARMED,
        call -> {
          if (Boolean.TRUE.equals(call.result())) {
            eventLoops.stopping(call.self());
          }
        });
  }

  private void hookLimit(Target type) {
    if (type.declares("incrementMemoryCounter(")) {
      type.before("incrementMemoryCounter(", call -> quarantine.makeRoom(call.longArgument(0)));
    }
    hookGauges(type);
  }

  private void hookGauges(Target type) {
    for (Target.Method method : type.methods()) {
      if (method.canBeHooked() && GAUGE.matcher(method.name()).matches()) {
        type.before(method.signature(), call -> quarantine.drain());
      }
    }
  }
}
