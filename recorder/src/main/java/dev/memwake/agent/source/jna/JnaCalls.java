package dev.memwake.agent.source.jna;

import dev.memwake.agent.allocation.AccessChecks;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.heap.UnsafeAccess;
import java.nio.Buffer;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows {@code mmap} through JNA, and checks the addresses that other functions are given. */
final class JnaCalls {
  /** By here JNA has converted the arguments, and their array is the first parameter. */
  private static final String INVOKE = "invoke([Ljava/lang/Object;Ljava/lang/Class;ZI)";

  private static final Set<String> MAPPERS = Set.of("mmap", "mmap64", "munmap", "mremap");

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
    Gate maps = Gate.when(this::isMapper);
    function.before(INVOKE, maps, this::mapping);
    function.after(INVOKE, maps, this::mapped);
    if (context.recorder().settings().sample() == 0) {
      function.before(INVOKE, Gate.EVER_ARMED, this::calling);
      function.after(INVOKE, Gate.ARMED, this::called);
    }
  }

  private void mapping(Call call) throws Throwable {
    long[] words = wordsOf(call);
    if (nameOf(call.self()).equals("munmap") && words.length == 2) {
      nativeBlocks.mappings().unmapping(words[0], words[1]);
    }
  }

  private void mapped(Call call) throws Throwable {
    long[] words = wordsOf(call);
    long address = addressOf(call.result());
    String name = nameOf(call.self());
    if (address != 0 && name.startsWith("mmap") && words.length == 6) {
      nativeBlocks.mappings().mapped(context, address, words[1], words[2], words[3]);
    } else if (address != 0 && name.equals("mremap") && words.length >= 4) {
      nativeBlocks.mappings().remapped(words[0], words[1], address, words[2]);
    }
  }

  private void calling(Call call) throws Throwable {
    if (isMapper(call.self())) {
      // It is no fault to give these an address that is not mapped.
      return;
    }
    @Nullable Object[] arguments = argumentsOf(call);
    if (arguments.length == 1
        && call.argument(1) == void.class
        && nameOf(call.self()).equals("free")) {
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

  private boolean isMapper(Object function) {
    return MAPPERS.contains(nameOf(function));
  }

  private String nameOf(Object function) {
    try {
      return String.valueOf(functionName.orNull(function));
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  private long[] wordsOf(Call call) throws Throwable {
    @Nullable Object[] arguments = argumentsOf(call);
    long[] words = new long[arguments.length];
    for (int index = 0; index < words.length; index++) {
      Object argument = arguments[index];
      words[index] = argument instanceof Number number ? number.longValue() : addressOf(argument);
    }
    return words;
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
