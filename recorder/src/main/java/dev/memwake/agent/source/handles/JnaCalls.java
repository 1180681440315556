package dev.memwake.agent.source.handles;

import dev.memwake.agent.runtime.AccessChecks;
import dev.memwake.agent.runtime.FieldReader;
import dev.memwake.agent.runtime.Handles;
import dev.memwake.agent.runtime.SourceContext;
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
  private final AccessChecks checks;
  private final FieldReader peer;
  private final FieldReader memory;
  private final FieldReader address;
  private final FieldReader functionName;

  JnaCalls(SourceContext context) {
    this.context = context;
    this.checks = new AccessChecks(context);
    this.peer = new FieldReader(context, "peer");
    this.memory = new FieldReader(context, "memory");
    this.address = new FieldReader(context, "address");
    this.functionName = new FieldReader(context, "functionName");
  }

  void hook(Target function) {
    function.before(INVOKE, Gate.EVER_ARMED, this::calling);
    function.after(INVOKE, Gate.ARMED, this::called);
  }

  private void calling(Call call) throws Throwable {
    @Nullable Object[] arguments = argumentsOf(call);
    if (arguments.length == 1 && call.argument(1) == void.class && isFree(call.self())) {
      if (context.allocations().free(context, addressOf(arguments[0]))) {
        call.returnInstead(null);
      }
      return;
    }
    for (Object argument : arguments) {
      long given = addressOf(argument);
      if (given != 0 && context.isTracking()) {
        context.foreignHeap().givenTo(addressOf(call.self()), given);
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
