package dev.memwake.agent.source.netty;

import dev.memwake.agent.weave.Gate;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One search for the buffers that event loops hold through their channels, handlers and tasks. It
 * only reads fields, so it takes no lock and runs none of the program's code.
 */
final class Holdings {
  /**
   * How many of the program's own objects a path may pass: a channel's handler, and that one's
   * session or request. Beyond them lies the rest of the program, where a buffer is a leak.
   */
  private static final int OWN_OBJECTS = 2;

  private static final List<String> CONTAINERS =
      List.of("java.util.", "java.nio.channels.", "sun.nio.ch.");

  private final MethodHandles.Lookup lookup;
  private final Buffers buffers;
  private final NettyFrames frames;
  private final Map<Class<?>, Layout> layouts = new HashMap<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<BufferEntry> found = new ArrayList<>();

  private record Layout(List<MethodHandle> library, List<MethodHandle> own, boolean buffer) {}

  Holdings(MethodHandles.Lookup lookup, Buffers buffers, NettyFrames frames) {
    this.lookup = lookup;
    this.buffers = buffers;
    this.frames = frames;
  }

  List<BufferEntry> of(List<?> loops) throws Throwable {
    Deque<Object> near = new ArrayDeque<>(loops);
    for (int passed = 0; passed <= OWN_OBJECTS; passed++) {
      Deque<Object> further = new ArrayDeque<>();
      while (!near.isEmpty()) {
        Object object = near.remove();
        if (seen.add(object)) {
          visit(object, near, further);
        }
      }
      near = further;
    }
    return found;
  }

  private void visit(Object object, Deque<Object> near, Deque<Object> further) throws Throwable {
    if (object instanceof Object[] array) {
      for (Object element : array) {
        offer(element, near);
      }
      return;
    }
    Layout layout = layouts.computeIfAbsent(object.getClass(), this::layoutOf);
    Tag tag = layout.buffer() ? buffers.classOf(object).tagOf(object) : null;
    if (tag != null && tag.endedBy != null) {
      // A stale reference to a slice or a composite holds nothing.
      return;
    }
    if (tag != null && tag.entry().isListed() && tag.entry().origin().standing().needsRelease()) {
      found.add(tag.entry());
    }
    for (MethodHandle field : layout.library()) {
      offer((Object) field.invokeExact(object), near);
    }
    for (MethodHandle field : layout.own()) {
      offer((Object) field.invokeExact(object), further);
    }
  }

  private static void offer(@Nullable Object object, Deque<Object> queue) {
    if (object != null) {
      queue.add(object);
    }
  }

  private Layout layoutOf(Class<?> type) {
    List<MethodHandle> library = new ArrayList<>();
    List<MethodHandle> own = new ArrayList<>();
    boolean buffer = false;
    boolean shared = isSharable(type);
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      String name = owner.getName();
      if (frames.isNetty(name) || CONTAINERS.stream().anyMatch(name::startsWith)) {
        buffer |= name.endsWith(".buffer.AbstractReferenceCountedByteBuf");
        addGetters(owner, library, true);
      } else if (owner.getClassLoader() != null && !shared) {
        addGetters(owner, own, false);
      }
    }
    return new Layout(library, own, buffer);
  }

  private void addGetters(Class<?> owner, List<MethodHandle> getters, boolean withOuter) {
    try {
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())
            && !field.getType().isPrimitive()
            && !field.getName().equals(Gate.TAG)
            && (withOuter || !field.getName().startsWith("this$"))) {
          getters.add(lookup.unreflectGetter(field).asType(MethodType.genericMethodType(1)));
        }
      }
    } catch (IllegalAccessException | LinkageError e) {
      // A field's type is from an optional library that is not there. The search goes round it.
    }
  }

  /** What a handler for many channels holds is not freed when one of them closes. */
  private static boolean isSharable(Class<?> type) {
    for (Annotation annotation : type.getAnnotations()) {
      if (annotation.annotationType().getName().endsWith(".ChannelHandler$Sharable")) {
        return true;
      }
    }
    return false;
  }
}
