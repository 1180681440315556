package dev.memwake.agent.weave;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;

/** Defines the {@link Bridge} in {@code java.base}, and sets its hooks. */
public final class BridgeFields {
  static final String BRIDGE = "java/lang/MemwakeBridge";

  private final Privileges privileges;
  private final Class<?> bridge;

  BridgeFields(Privileges privileges) throws ReflectiveOperationException {
    this.privileges = privileges;
    ClassWriter copy = new ClassWriter(0);
    new ClassReader(Privileges.bytesOf(Bridge.class))
        .accept(
            new ClassRemapper(
                copy, new SimpleRemapper(Opcodes.ASM9, Type.getInternalName(Bridge.class), BRIDGE)),
            0);
    MethodHandles.Lookup javaLang = privileges.lookup().in(Object.class);
    this.bridge = javaLang.defineClass(copy.toByteArray());
  }

  public void onAllocate(@Nullable LongUnaryOperator hook) {
    set("allocate", hook);
  }

  public void onReallocate(@Nullable LongBinaryOperator hook) {
    set("reallocate", hook);
  }

  /** The hook is the sampler's test behind a {@link Gate}, or null while the agent is idle. */
  public void onDue(@Nullable LongPredicate hook) {
    set("due", hook);
  }

  /** The hook is the test of an address behind a {@link Gate}. */
  public void onHeld(LongPredicate hook) {
    set("held", hook);
  }

  public void onGuarded(LongPredicate hook) {
    set("guarded", hook);
  }

  public void onFree(@Nullable LongPredicate hook) {
    set("free", hook);
  }

  public void onFreeByProgram(LongPredicate hook) {
    set("freeByProgram", hook);
  }

  /** The hook is given an address and a length. Its result is ignored. */
  public void onRead(@Nullable LongBinaryOperator hook) {
    set("read", hook);
  }

  /** The hook is given an address and a length. Its result is ignored. */
  public void onWrite(@Nullable LongBinaryOperator hook) {
    set("write", hook);
  }

  /** The hook is given a direct buffer, and a use of it that {@link ViewCode} can unpack. */
  public void onView(@Nullable ObjLongConsumer<ByteBuffer> hook) {
    set("views", hook);
  }

  public void onTag(IntConsumer hook) {
    set("tags", hook);
  }

  public void onStackTrace(LongSupplier recall, LongConsumer learn) {
    set("recallStack", recall);
    set("learnStack", learn);
  }

  /** Opens or shuts {@link Gate#TESTING}. */
  public void setTesting(boolean testing) {
    set("testing", testing);
  }

  void onAdvice(ObjIntConsumer<@Nullable Object @Nullable []> hook) {
    set("advice", hook);
  }

  void onGates(IntFunction<Predicate<Object>> hook) {
    set("gates", hook);
  }

  private void set(String name, @Nullable Object hook) {
    try {
      Field field = privileges.open(bridge.getDeclaredField(name));
      field.set(null, hook);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The bridge has no field " + name, e);
    }
  }
}
