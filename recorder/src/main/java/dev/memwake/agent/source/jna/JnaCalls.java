package dev.memwake.agent.source.jna;

import dev.memwake.agent.allocation.AccessChecks;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks the addresses that a JNA function is given, before it is called and after. */
final class JnaCalls {
  /** By here JNA has converted the arguments, and their array is the first parameter. */
  private static final String INVOKE = "invoke([Ljava/lang/Object;Ljava/lang/Class;ZI)";

  private final SourceContext context;
  private final NativeBlocks nativeBlocks;
  private final AccessChecks checks;
  private final FieldReader peer = new FieldReader("peer");
  private final FieldReader memory = new FieldReader("memory");
  private final FieldReader address = new FieldReader("address");
  private final FieldReader functionName = new FieldReader("functionName");

  JnaCalls(SourceContext context, NativeBlocks nativeBlocks) {
    this.context = context;
    this.nativeBlocks = nativeBlocks;
    this.checks = new AccessChecks(context, nativeBlocks);
  }

  void hook(Target function) {
    function.before(INVOKE, Gate.EVER_ARMED, this::calling);
    function.after(INVOKE, Gate.ARMED, this::called);
  }

  private void calling(Call call) throws Throwable {
    @Nullable Object[] arguments = argumentsOf(call);
    if (arguments.length == 1 && call.argument(1) == void.class && isFree(call.self())) {
      if (nativeBlocks.guarded().free(context, addressOf(arguments[0]))) {
        call.returnInstead(null);
      }
      return;
    }
    for (Object argument : arguments) {
      long given = addressOf(argument);
      if (given != 0 && context.isTracking()) {
        nativeBlocks.foreign().givenTo(addressOf(call.self()), given);
        checks.beforeCall(given);
      }
    }
  }

  private void called(Call call) throws Throwable {
    for (Object argument : argumentsOf(call)) {
      checks.afterCall(addressOf(argument));
    }
  }

  private boolean isFree(Object function) throws Throwable {
    return "free".equals(functionName.orNull(function));
  }

  /** Zero for anything that is no address. */
  private long addressOf(@Nullable Object value) throws Throwable {
    if (value == null || value instanceof Long) {
      return value == null ? 0 : (long) value;
    }
    if (value instanceof Buffer buffer) {
      return buffer.isDirect() ? (long) address.of(buffer) : 0;
    }
    if (Handles.extendsClass(value.getClass(), JnaSource.STRUCTURE)) {
      return addressOf(memory.orNull(value));
    }
    return Handles.extendsClass(value.getClass(), "com.sun.jna.Pointer")
        ? (long) peer.of(value)
        : 0;
  }

  private static @Nullable Object[] argumentsOf(Call call) {
    return (Object[]) Objects.requireNonNull(call.argument(0));
  }
}
