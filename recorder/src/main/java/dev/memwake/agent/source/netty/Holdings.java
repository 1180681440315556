package dev.memwake.agent.source.netty;

import dev.memwake.agent.track.Getters;
import dev.memwake.agent.weave.Gate;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One search for the buffers that event loops hold through their channels, handlers and tasks. It
 * goes by fields, so it calls none of the program's methods.
 */
final class Holdings {
  /** Past this many objects behind one handler, the search has strayed into the whole program. */
  private static final int MOST_PER_HANDLER = 20_000;

  private static final List<String> CONTAINERS =
      List.of("java.util.", "java.nio.channels.", "sun.nio.ch.");

  private final MethodHandles.Lookup lookup;
  private final Buffers buffers;
  private final NettyFrames frames;
  private final Map<Class<?>, Layout> layouts = new HashMap<>();

  private record Layout(
      List<MethodHandle> library, List<MethodHandle> own, boolean buffer, boolean channel) {}

  Holdings(MethodHandles.Lookup lookup, Buffers buffers, NettyFrames frames) {
    this.lookup = lookup;
    this.buffers = buffers;
    this.frames = frames;
  }

  /** The channels of one loop that have not been closed. */
  List<Object> openChannelsOf(Object loop) throws Throwable {
    Set<Object> reached = identitySet();
    search(List.of(loop), false, reached::add);
    List<Object> channels = new ArrayList<>();
    for (Object object : reached) {
      if (layout(object).channel()
          && (boolean)
              lookup.bind(object, "isOpen", MethodType.methodType(boolean.class)).invoke()) {
        channels.add(object);
      }
    }
    return channels;
  }

  /** The buffers that these loops or channels hold, and that would otherwise be leaks. */
  List<BufferEntry> of(List<?> roots) throws Throwable {
    Set<Object> held = identitySet();
    // The program's handlers, listeners and tasks, by class.
    Map<Class<?>, List<Object>> handlers = new HashMap<>();
    search(roots, false, held::add);
    for (Object object : held) {
      if (!layout(object).own().isEmpty()) {
        handlers.computeIfAbsent(object.getClass(), type -> new ArrayList<>()).add(object);
      }
    }
    Set<Object> shared = identitySet();
    for (List<Object> alike : handlers.values()) {
      findShared(alike, held, shared);
    }
    for (List<Object> alike : handlers.values()) {
      for (Object handler : alike) {
        search(List.of(handler), true, o -> o == handler || (!shared.contains(o) && held.add(o)));
      }
    }
    List<BufferEntry> entries = new ArrayList<>();
    for (Object object : held) {
      Tag tag = tagOf(object);
      if (tag != null && tag.entry().isListed() && tag.entry().origin().standing().needsRelease()) {
        entries.add(tag.entry());
      }
    }
    return entries;
  }

  /** What two handlers of one class both reach is the program's, and outlasts their channels. */
  private void findShared(List<Object> handlers, Set<Object> held, Set<Object> shared)
      throws Throwable {
    IdentityHashMap<Object, Object> reachedBy = new IdentityHashMap<>();
    for (Object handler : handlers.size() > 1 ? handlers : List.of()) {
      search(
          List.of(handler),
          true,
          object -> {
            if (object == handler || held.contains(object)) {
              return object == handler;
            }
            Object first = reachedBy.putIfAbsent(object, handler);
            if (first != null && first != handler && !layout(object).buffer()) {
              shared.add(object);
            }
            return first == null;
          });
    }
  }

  /** Goes breadth first through each object that the test admits, once. */
  private void search(List<?> roots, boolean throughOwn, Predicate<Object> admits)
      throws Throwable {
    Set<Object> seen = identitySet();
    Deque<Object> queue = new ArrayDeque<>(roots);
    while (!queue.isEmpty() && (!throughOwn || seen.size() < MOST_PER_HANDLER)) {
      Object object = queue.remove();
      if (seen.add(object) && !isReleased(object) && admits.test(object)) {
        if (object instanceof Object[] array) {
          Arrays.stream(array).filter(Objects::nonNull).forEach(queue::add);
        }
        follow(object, layout(object).library(), queue);
        follow(object, throughOwn ? layout(object).own() : List.of(), queue);
      }
    }
  }

  private static void follow(Object object, List<MethodHandle> fields, Deque<Object> queue)
      throws Throwable {
    for (MethodHandle field : fields) {
      Object value = (Object) field.invokeExact(object);
      // Netty's loops and groups of them, through which each channel leads to all the others.
      boolean loops = value instanceof ScheduledExecutorService && value instanceof Iterable;
      if (value != null && !loops) {
        queue.add(value);
      }
    }
  }

  /** A stale reference to a slice or a composite holds nothing. */
  private boolean isReleased(Object object) throws Throwable {
    Tag tag = tagOf(object);
    return tag != null && tag.endedBy != null;
  }

  private @Nullable Tag tagOf(Object object) throws Throwable {
    return layout(object).buffer() ? buffers.classOf(object).tagOf(object) : null;
  }

  private static Set<Object> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }

  private Layout layout(Object object) {
    return layouts.computeIfAbsent(object.getClass(), this::layoutOf);
  }

  private Layout layoutOf(Class<?> type) {
    List<MethodHandle> library = new ArrayList<>();
    List<MethodHandle> own = new ArrayList<>();
    boolean buffer = false;
    boolean channel = false;
    boolean shared = isSharable(type);
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      String name = owner.getName();
      if (frames.isNetty(name) || CONTAINERS.stream().anyMatch(name::startsWith)) {
        buffer |= name.endsWith(".buffer.AbstractReferenceCountedByteBuf");
        channel |= name.endsWith(".channel.AbstractChannel");
        library.addAll(Getters.of(lookup, owner, Holdings::leadsOn));
      } else if (owner.getClassLoader() != null && !shared) {
        own.addAll(
            Getters.of(
                lookup, owner, field -> leadsOn(field) && !field.getName().startsWith("this$")));
      }
    }
    return new Layout(library, own, buffer, channel);
  }

  private static boolean leadsOn(Field field) {
    return !field.getType().isPrimitive() && !field.getName().equals(Gate.TAG);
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
