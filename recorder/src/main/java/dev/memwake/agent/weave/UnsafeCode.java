package dev.memwake.agent.weave;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** The hooks in the two {@code Unsafe} classes, which are too hot for an advice's boxing. */
public final class UnsafeCode {
  private static final String BASE_AND_OFFSET = "(Ljava/lang/Object;J";
  private static final String CHECK = BASE_AND_OFFSET + "J)V";
  private static final List<String> WRITERS = List.of("put", "getAnd", "compareAndSwap");

  private UnsafeCode() {}

  /** Hooks {@code jdk.internal.misc.Unsafe}, before it rounds sizes up. */
  public static void hookAllocation(Target unsafe) {
    atStart(unsafe, "allocateMemory(J)J", method -> offer(method, "allocate", "(J)J", 0));
    atStart(
        unsafe,
        "reallocateMemory(JJ)J",
        method -> offer(method, "reallocate", "(JJ)J", Bridge.NOT_HANDLED));
    atStart(unsafe, "freeMemory(J)V", method -> offerFree(method, "free"));
  }

  /** Hooks each method of {@code sun.misc.Unsafe} that can read, write or free native memory. */
  public static void hookAccess(Target unsafe) {
    atStart(unsafe, "freeMemory(J)V", method -> offerFree(method, "freeByProgram"));
    atStart(unsafe, "setMemory(", UnsafeCode::checkFill);
    atStart(unsafe, "copyMemory(", UnsafeCode::checkCopy);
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
          atStart(unsafe, method.signature(), code -> checkValue(code, hook, width));
        }
      }
    }
  }

  private static void atStart(Target unsafe, String signature, Consumer<MethodCode> prologue) {
    unsafe.patch(signature, (next, place) -> MethodCode.atStart(next, place, prologue));
  }

  /** Returns the bridge's answer, unless that is the value by which it declines. */
  private static void offer(MethodCode method, String hook, String descriptor, long declined) {
    GeneratorAdapter code = method.code;
    code.loadArgs();
    method.callBridge(hook, descriptor);
    code.dup2();
    code.push(declined);
    code.visitInsn(Opcodes.LCMP);
    Runnable proceed = method.jump(Opcodes.IFEQ);
    code.returnValue();
    proceed.run();
    code.pop2();
  }

  private static void offerFree(MethodCode method, String hook) {
    method.code.loadArgs();
    method.callBridge(hook, "(J)Z");
    Runnable proceed = method.jump(Opcodes.IFEQ);
    method.code.returnValue();
    proceed.run();
  }

  private static void checkValue(MethodCode method, String hook, long width) {
    pushPlace(method.code, 0);
    method.code.push(width);
    method.callBridge(hook, CHECK);
  }

  private static void checkFill(MethodCode method) {
    method.code.loadArg(pushPlace(method.code, 0));
    method.callBridge("write", CHECK);
  }

  private static void checkCopy(MethodCode method) {
    GeneratorAdapter code = method.code;
    int length = code.getArgumentTypes().length - 1;
    int destination = pushPlace(code, 0);
    code.loadArg(length);
    method.callBridge("read", CHECK);
    pushPlace(code, destination);
    code.loadArg(length);
    method.callBridge("write", CHECK);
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
