package dev.memwake.agent.source.netty;

import static java.lang.invoke.MethodType.methodType;

import dev.memwake.agent.allocation.DirectLimit;
import dev.memwake.agent.weave.Gate;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ownership;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One class of buffer: what kind it is, and the handles that call it. */
final class BufferClass {
  /** What is lost if a buffer is never released. */
  enum Memory {
    /** Part of a chunk, heap or direct. The object is pooled too. */
    POOLED,
    /** Direct memory of its own. */
    DIRECT,
    /** Nothing: an array that the GC frees, or another buffer's memory. */
    NONE
  }

  private static final List<String> WRAPPERS =
      List.of(
          "WrappedByteBuf", "WrappedCompositeByteBuf", "SwappedByteBuf", "AbstractDerivedByteBuf");

  private static final MethodHandle ALLOCATE_INSTANCE =
      UnsafeAccess.method("allocateInstance", Object.class, Class.class);

  private static final MethodType TWO_OBJECTS = methodType(void.class, Object.class, Object.class);

  private final Class<?> type;
  private final MethodHandles.Lookup lookup = UnsafeAccess.lookup();

  /** The class and its superclasses in Netty's package of buffers, by simple name. */
  private final Map<String, Class<?>> lineage = new HashMap<>();

  private final Class<?> byteBuf;
  private final boolean nettysOwn;
  private final Memory memory;
  private final BlockType blockType;
  private final MethodHandle behind;
  private final @Nullable Counter counter;
  private final @Nullable MethodHandle stopRecycling;
  private final @Nullable DirectLimit ownLimit;
  private final MethodHandle recordsFrees;

  /** Takes a twin and a buffer. It is one handle for all fields, so the JIT compiles it whole. */
  private final MethodHandle moveFields;

  private record Counter(
      MethodHandle getState,
      MethodHandle setState,
      MethodHandle replaceState,
      MethodHandle count,
      MethodHandle capacity,
      MethodHandle view,
      MethodHandle deallocate) {}

  BufferClass(
      Class<?> type,
      BufferStateTable lateStates,
      Function<Class<?>, Map<String, @Nullable Object>> clearedBy)
      throws ReflectiveOperationException {
    this.type = type;

    Class<?> top = type;
    while (top.getSuperclass() != Object.class) {
      top = top.getSuperclass();
    }
    this.byteBuf = top;
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      if (each.getPackageName().equals(byteBuf.getPackageName())) {
        lineage.put(each.getName().substring(each.getPackageName().length() + 1), each);
      }
    }
    this.nettysOwn = lineage.containsValue(type);
    boolean pooled = is("PooledByteBuf") || is("AdaptivePoolingAllocator$AdaptiveByteBuf");
    boolean direct = is("UnpooledDirectByteBuf") || is("UnpooledUnsafeDirectByteBuf");
    this.memory = pooled ? Memory.POOLED : direct ? Memory.DIRECT : Memory.NONE;
    this.blockType = BlockType.object(NettySource.NAME, type, Ownership.PROGRAM);
    this.behind = findBehind().asType(MethodType.genericMethodType(1));
    this.counter = findCounter(lateStates);
    this.stopRecycling = pooled || is("AbstractPooledDerivedByteBuf") ? findStopRecycling() : null;
    this.ownLimit = DirectLimit.ofNetty(nettyClass("util.internal.PlatformDependent"));
    this.recordsFrees = findRecordsFrees();
    List<MethodHandle> moves = new ArrayList<>();
    for (Class<?> each = type;
        memory != Memory.NONE && each != byteBuf;
        each = each.getSuperclass()) {
      addMoves(moves, each, clearedBy.apply(each));
    }
    this.moveFields = inSequence(moves);
  }

  /** Its copy of Netty, as the one class that all of that copy's buffers extend. */
  Class<?> copy() {
    return byteBuf;
  }

  /**
   * Whether its memory can be held back with no trace. A program's own subclass may do more at a
   * release, memory of its own would be lost if the quarantine went with an unloaded Netty, and
   * Netty's own event for the release would come late.
   */
  boolean canBeQuarantined() throws Throwable {
    ClassLoader loader = byteBuf.getClassLoader();
    boolean lasting = loader == null || loader == ClassLoader.getSystemClassLoader();
    return nettysOwn
        && (memory == Memory.POOLED || lasting)
        && !(boolean) recordsFrees.invokeExact();
  }

  /**
   * Moves a released buffer's memory to a twin, which can give it back later. The buffer is left as
   * its deallocation would leave it, so every call on it does what it would without the agent.
   */
  Object detach(Object buffer) throws Throwable {
    Object twin = (Object) ALLOCATE_INSTANCE.invokeExact(type);
    moveFields.invokeExact(twin, buffer);
    return twin;
  }

  Memory memory() {
    return memory;
  }

  BlockType blockType() {
    return blockType;
  }

  /** Whether it is, or extends, the class of Netty's that has this simple name. */
  boolean is(String simpleName) {
    return lineage.containsKey(simpleName);
  }

  /** Whether only Netty's own allocators make it, so that none is a wrapper or a pool's chunk. */
  boolean isAllocatorsOwn() {
    return memory == Memory.POOLED
        || (memory == Memory.DIRECT && type.getName().contains("Allocator$Instrumented"));
  }

  boolean keepsCount() {
    return counter != null;
  }

  /** The buffer to which one that keeps no count passes a release. */
  @Nullable Object behind(Object buffer) throws Throwable {
    return (Object) behind.invokeExact(buffer);
  }

  @Nullable BufferState stateOf(Object buffer) throws Throwable {
    return counter == null ? null : (BufferState) (Object) counter.getState().invokeExact(buffer);
  }

  void setState(Object buffer, @Nullable BufferState state) throws Throwable {
    counter().setState().invokeExact(buffer, (Object) state);
  }

  /** Returns false, and changes nothing, if the buffer has another state than the one expected. */
  boolean replaceState(Object buffer, @Nullable BufferState expected, BufferState state)
      throws Throwable {
    return (boolean)
        counter().replaceState().invokeExact(buffer, (Object) expected, (Object) state);
  }

  int count(Object buffer) throws Throwable {
    return (int) counter().count().invokeExact(buffer);
  }

  int capacity(Object buffer) throws Throwable {
    return (int) counter().capacity().invokeExact(buffer);
  }

  /** All of a live buffer's memory, in a view that outlasts its release. */
  ByteBuffer view(Object buffer) throws Throwable {
    return (ByteBuffer) counter().view().invokeExact(buffer, 0, capacity(buffer));
  }

  /** Gives the memory back, as the last release would have. */
  void deallocate(Object buffer) throws Throwable {
    counter().deallocate().invokeExact(buffer);
  }

  /** Leaves the object to the GC, so that a stale reference never reaches a new owner's buffer. */
  void stopRecycling(Object buffer) throws Throwable {
    if (stopRecycling != null) {
      stopRecycling.invokeExact(buffer);
    }
  }

  /** The count of direct memory that this copy of Netty keeps for itself, if it keeps one. */
  @Nullable DirectLimit ownLimit() {
    return ownLimit;
  }

  /** Joins the handles as a balanced tree, since the JIT inlines only so deep. */
  private static MethodHandle inSequence(List<MethodHandle> steps) {
    if (steps.size() <= 1) {
      return steps.isEmpty() ? MethodHandles.empty(TWO_OBJECTS) : steps.get(0);
    }
    int half = steps.size() / 2;
    return MethodHandles.foldArguments(
        inSequence(steps.subList(half, steps.size())), inSequence(steps.subList(0, half)));
  }

  private void addMoves(
      List<MethodHandle> moves, Class<?> owner, Map<String, @Nullable Object> cleared)
      throws ReflectiveOperationException {
    for (Field field : lineage.containsValue(owner) ? owner.getDeclaredFields() : new Field[0]) {
      if (!Modifier.isStatic(field.getModifiers()) && !field.getName().equals(Gate.STATE_FIELD)) {
        MethodHandle set = onObjects(lookup.findSetter(owner, field.getName(), field.getType()));
        MethodHandle move =
            MethodHandles.filterArguments(set, 1, onObjects(lookup.unreflectGetter(field)));
        if (cleared.containsKey(field.getName())) {
          MethodHandle clear =
              MethodHandles.insertArguments(set, 1, new Object[] {cleared.get(field.getName())});
          move =
              MethodHandles.foldArguments(
                  MethodHandles.dropArguments(clear, 0, Object.class), move);
        }
        moves.add(move);
      }
    }
  }

  private Counter counter() {
    return Objects.requireNonNull(counter);
  }

  private MethodHandle findBehind() throws ReflectiveOperationException {
    if (type.getName().contains("$PooledNonRetained")) {
      // A plain slice of a retained slice shares that one's count, not the whole buffer's.
      return lookup.unreflectGetter(type.getDeclaredField("referenceCountDelegate"));
    }
    // Other libraries' buffers may throw from unwrap(), as Arrow's does.
    return WRAPPERS.stream().anyMatch(this::is)
        ? lookup.findVirtual(byteBuf, "unwrap", methodType(byteBuf))
        : MethodHandles.empty(MethodType.genericMethodType(1));
  }

  private @Nullable Counter findCounter(BufferStateTable lateStates)
      throws ReflectiveOperationException {
    Class<?> counted = lineage.get("AbstractReferenceCountedByteBuf");
    if (counted == null || is("WrappedCompositeByteBuf")) {
      return null;
    }
    boolean hasField =
        Stream.of(counted.getDeclaredFields())
            .anyMatch(field -> field.getName().equals(Gate.STATE_FIELD));
    return new Counter(
        hasField
            ? onObjects(lookup.findGetter(counted, Gate.STATE_FIELD, Object.class))
            : lookup.bind(lateStates, "get", MethodType.genericMethodType(1)),
        hasField
            ? onObjects(lookup.findSetter(counted, Gate.STATE_FIELD, Object.class))
            : lookup.bind(lateStates, "set", TWO_OBJECTS),
        hasField
            ? onObjects(
                lookup
                    .findVarHandle(counted, Gate.STATE_FIELD, Object.class)
                    .toMethodHandle(VarHandle.AccessMode.COMPARE_AND_SET))
            : lookup.bind(
                lateStates,
                "replace",
                MethodType.genericMethodType(3).changeReturnType(boolean.class)),
        onObjects(lookup.findVirtual(counted, "refCnt", methodType(int.class))),
        onObjects(lookup.findVirtual(counted, "capacity", methodType(int.class))),
        onObjects(
            lookup.findVirtual(
                counted, "nioBuffer", methodType(ByteBuffer.class, int.class, int.class))),
        onObjects(lookup.findVirtual(counted, "deallocate", methodType(void.class))));
  }

  /** Netty's recycler has a handle that does nothing, for objects that it does not want back. */
  private MethodHandle findStopRecycling() throws ReflectiveOperationException {
    Field none = nettyClass("util.Recycler").getDeclaredField("NOOP_HANDLE");
    for (Class<?> owner : lineage.values()) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getType().getName().endsWith("Handle")
            && field.getType().isAssignableFrom(none.getType())) {
          MethodHandle set = lookup.findSetter(owner, field.getName(), field.getType());
          MethodHandle value = lookup.unreflectGetter(none).asType(methodType(field.getType()));
          return onObjects(MethodHandles.collectArguments(set, 1, value));
        }
      }
    }
    throw new NoSuchFieldException("the recycler's handle in " + type.getName());
  }

  private MethodHandle findRecordsFrees() {
    try {
      Class<?> event = nettyClass("buffer.FreeBufferEvent");
      return lookup.findStatic(event, "isEventEnabled", methodType(boolean.class));
    } catch (ReflectiveOperationException | LinkageError noSuchEvent) {
      return MethodHandles.constant(boolean.class, false);
    }
  }

  private Class<?> nettyClass(String name) throws ClassNotFoundException {
    String root = byteBuf.getPackageName().replaceFirst("buffer$", "");
    return Class.forName(root + name, false, byteBuf.getClassLoader());
  }

  private static MethodHandle onObjects(MethodHandle handle) {
    return handle.asType(handle.type().changeParameterType(0, Object.class));
  }
}
