package dev.memwake.agent.weave;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** The hooks in the two {@code Unsafe} classes, which are too hot for an advice's boxing. */
public final class UnsafeCode {
  private static final String BASE_AND_OFFSET = "(Ljava/lang/Object;J";
  private static final List<String> WRITERS = List.of("put", "getAnd", "compareAndSwap");

  private UnsafeCode() {}

  /** Hooks {@code jdk.internal.misc.Unsafe}, before it rounds sizes up. */
  public static void hookAllocation(Target unsafe) {
    unsafe.patch(
        "allocateMemory(J)J", (next, m) -> atStart(next, m, c -> offer(c, "allocate", "(J)J", 0)));
    unsafe.patch(
        "reallocateMemory(JJ)J",
        (next, m) -> atStart(next, m, c -> offer(c, "reallocate", "(JJ)J", Bridge.NOT_HANDLED)));
    unsafe.patch("freeMemory(J)V", (next, m) -> atStart(next, m, UnsafeCode::offerFree));
  }

  /** Hooks each method of {@code sun.misc.Unsafe} that can read or write native memory. */
  public static void hookAccess(Target unsafe) {
    unsafe.patch("setMemory(", (next, m) -> atStart(next, m, UnsafeCode::checkFill));
    unsafe.patch("copyMemory(", (next, m) -> atStart(next, m, UnsafeCode::checkCopy));
    for (Target.Method method : unsafe.methods()) {
      String descriptor = method.descriptor();
      boolean writes = WRITERS.stream().anyMatch(method.name()::startsWith);
      if (Modifier.isPublic(method.access())
          && (writes || method.name().startsWith("get"))
          && (descriptor.startsWith("(J") || descriptor.startsWith(BASE_AND_OFFSET))) {
        Type[] arguments = Type.getArgumentTypes(descriptor);
        long width =
            widthOf(writes ? arguments[arguments.length - 1] : Type.getReturnType(descriptor));
        if (width > 0) {
          String hook = writes ? "write" : "read";
          unsafe.patch(method, (next, m) -> atStart(next, m, c -> checkValue(c, hook, width)));
        }
      }
    }
  }

  private static MethodVisitor atStart(
      MethodVisitor next, Target.Method method, Consumer<GeneratorAdapter> prologue) {
    return new MethodVisitor(Opcodes.ASM9, next) {
      @Override
      public void visitCode() {
        super.visitCode();
        prologue.accept(
            new GeneratorAdapter(next, method.access(), method.name(), method.descriptor()));
      }
    };
  }

  /** Returns the bridge's answer, unless that is the value by which it declines. */
  private static void offer(GeneratorAdapter code, String hook, String descriptor, long declined) {
    Label proceed = new Label();
    code.loadArgs();
    callBridge(code, hook, descriptor);
    code.dup2();
    code.push(declined);
    code.ifCmp(Type.LONG_TYPE, GeneratorAdapter.EQ, proceed);
    code.returnValue();
    code.mark(proceed);
    code.getDelegate().visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {Opcodes.LONG});
    code.pop2();
  }

  private static void offerFree(GeneratorAdapter code) {
    Label proceed = new Label();
    code.loadArgs();
    callBridge(code, "free", "(J)Z");
    code.ifZCmp(GeneratorAdapter.EQ, proceed);
    code.returnValue();
    code.mark(proceed);
    code.getDelegate().visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    // The method's own first instruction may have a frame too.
    code.visitInsn(Opcodes.NOP);
  }

  private static void checkValue(GeneratorAdapter code, String hook, long width) {
    pushPlace(code, 0);
    code.push(width);
    callBridge(code, hook, BASE_AND_OFFSET + "J)V");
  }

  private static void checkFill(GeneratorAdapter code) {
    code.loadArg(pushPlace(code, 0));
    callBridge(code, "write", BASE_AND_OFFSET + "J)V");
  }

  private static void checkCopy(GeneratorAdapter code) {
    int length = code.getArgumentTypes().length - 1;
    int destination = pushPlace(code, 0);
    code.loadArg(length);
    callBridge(code, "read", BASE_AND_OFFSET + "J)V");
    pushPlace(code, destination);
    code.loadArg(length);
    callBridge(code, "write", BASE_AND_OFFSET + "J)V");
  }

  /** Pushes a base and an offset, or null and an address. Returns the argument that follows. */
  private static int pushPlace(GeneratorAdapter code, int first) {
    int next = first;
    if (code.getArgumentTypes()[first].getSort() == Type.OBJECT) {
      code.loadArg(next++);
    } else {
      code.visitInsn(Opcodes.ACONST_NULL);
    }
    code.loadArg(next++);
    return next;
  }

  private static void callBridge(GeneratorAdapter code, String hook, String descriptor) {
    code.visitMethodInsn(Opcodes.INVOKESTATIC, BridgeFields.BRIDGE, hook, descriptor, false);
  }

  /** Zero for a reference, which is never in native memory. */
  private static long widthOf(Type type) {
    return switch (type.getSort()) {
      case Type.BOOLEAN, Type.BYTE -> 1;
      case Type.CHAR, Type.SHORT -> 2;
      case Type.INT, Type.FLOAT -> 4;
      case Type.LONG, Type.DOUBLE -> 8;
      default -> 0;
    };
  }
}
