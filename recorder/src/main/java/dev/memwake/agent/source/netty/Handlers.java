package dev.memwake.agent.source.netty;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.hot.HotLines;
import dev.memwake.internal.hot.TaggedCall;
import dev.memwake.internal.ledger.Trace;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notes when a method of the program's is given a buffer, alone or in a message. One that an event
 * loop read from a socket has none of the program's frames, so its site is the last such method.
 */
final class Handlers extends ClassValue<Optional<MethodHandle>> {
  private final SourceContext context;
  private final Buffers buffers;

  Handlers(SourceContext context, Buffers buffers) {
    this.context = context;
    this.buffers = buffers;
  }

  /** Hooks a class of the program's. It may load before Netty does. */
  static void hook(Target type, HotLines lines, Supplier<@Nullable Handlers> handlers) {
    type.hookOnlyWhereCheap();
    Gate wanted =
        Gate.when(
            message -> {
              Handlers known = handlers.get();
              return known != null && known.entryIn(message) != null;
            });

    for (Target.Method method : type.methods()) {
      boolean mayHaveOne =
          method.descriptor().contains("Buf") || method.descriptor().contains("netty");
      List<String> parameters =
          mayHaveOne && method.canBeHooked() ? method.parameters() : List.of();
      for (int index = 0; index < parameters.size(); index++) {
        if (mayBeMessage(parameters.get(index), parameters)) {
          TaggedCall entrance = new TaggedCall(lines, type.name(), method.name());
          type.at(
              new Point.Argument(index),
              method.signature(),
              wanted,
              call -> Objects.requireNonNull(handlers.get()).handled(call.self(), entrance));
        }
      }
    }
  }

  /** How to get from an object of this class to its buffer, if it is one or has one. */
  @Override
  protected Optional<MethodHandle> computeValue(Class<?> type) {
    try {
      for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
        if (owner.getName().endsWith(".buffer.ByteBuf")) {
          return Optional.of(MethodHandles.identity(Object.class));
        }
      }
      for (Class<?> owner = type;
          owner != null && owner.getClassLoader() != null;
          owner = owner.getSuperclass()) {
        for (Field field : owner.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())
              && field.getType().getName().endsWith(".buffer.ByteBuf")) {
            return Optional.of(
                UnsafeAccess.lookup()
                    .unreflectGetter(field)
                    .asType(MethodType.genericMethodType(1)));
          }
        }
      }
    } catch (IllegalAccessException | LinkageError unreadable) {
      // A field's type is from a library that is not there, so this is no message of Netty's.
    }
    return Optional.empty();
  }

  private static boolean mayBeMessage(String type, List<String> all) {
    if (type.equals("java.lang.Object")) {
      return all.stream().anyMatch(other -> other.endsWith(".ChannelHandlerContext"));
    }
    return !type.startsWith("java.")
        && (type.endsWith("ByteBuf")
            || type.endsWith("Buffer")
            || type.endsWith("ByteBufHolder")
            || type.contains("netty.handler.codec.")
            || type.endsWith("netty.channel.socket.DatagramPacket"));
  }

  private void handled(Object message, TaggedCall entrance) {
    BufferEntry entry = entryIn(message);
    if (entry != null) {
      Trace at =
          entry.isHot() ? Trace.onThisThread(entrance.atLaterStep()) : context.ledger().here();
      entry.operations().handled(at);
    }
  }

  /**
   * The entry of the live buffer in a message, if that is one which the program's own code did not
   * allocate.
   */
  private @Nullable BufferEntry entryIn(Object message) {
    MethodHandle unwrap = context.isTracking() ? get(message.getClass()).orElse(null) : null;
    try {
      BufferState state =
          unwrap == null ? null : buffers.liveStateBehind((Object) unwrap.invokeExact(message));
      return state == null || state.entry().origin().stack().traits().own() ? null : state.entry();
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }
}
