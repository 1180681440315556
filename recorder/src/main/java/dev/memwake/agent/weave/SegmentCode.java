package dev.memwake.agent.weave;

import java.util.List;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * The hooks in the JDK's memory segments. A segment that needs checks has them in a hidden field,
 * for {@link Bridge#access}. The field does not change in a loop, so the JIT moves its test out.
 */
public final class SegmentCode extends MethodCode {
  public static final String SEGMENT = "jdk.internal.foreign.AbstractMemorySegmentImpl";

  private static final Type SEGMENT_TYPE = Type.getObjectType(SEGMENT.replace('.', '/'));
  private static final String MEMORY_ACCESS = "jdk/internal/misc/ScopedMemoryAccess";
  private static final List<String> CARRIERS =
      List.of("Byte", "Boolean", "Short", "Char", "Int", "Float", "Long", "Double");

  /** Where a call's arguments wait. No frame lies between their store and their load. */
  private int spare;

  private SegmentCode(MethodVisitor next, Target.Place place) {
    super(next, place);
  }

  /** Gives the segment's class the field, which slices inherit and bulk operations read. */
  public static void hookSegment(Target segment) {
    segment.addSharedStateField();
    segment.require("asSliceNoCheck(");
    segment.patch("as", SegmentCode::new);
    segment.patch("copy(", SegmentCode::new);
    segment.patch("fill(", (next, place) -> atStart(next, place, SegmentCode::checkFill));
  }

  /** Hooks a class that copies between segments, once they have the field. */
  public static void hookCopies(Target operations) {
    operations.patch("copy(", SegmentCode::new);
  }

  /** Hooks the class behind one kind of variable handle, once segments have the field. */
  public static void hookHandles(Target handles) {
    for (Target.Method method : handles.methods()) {
      if (method.descriptor().startsWith("(Ljava/lang/invoke/VarHandle;Ljava/lang/Object;J")) {
        handles.patch(method.signature(), SegmentCode::new);
      }
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String callee, String name, String descriptor, boolean isInterface) {
    Runnable call = () -> super.visitMethodInsn(opcode, callee, name, descriptor, isInterface);
    if (name.equals("dup")) {
      call.run();
      code.dup();
      code.loadThis();
      loadChecks(code);
      code.putField(SEGMENT_TYPE, Gate.STATE_FIELD, Type.getType(Gate.STATE_TYPE));
    } else if (name.equals("checkAccess") && descriptor.equals("(JJZ)V")) {
      checkRange(call);
    } else if (callee.equals(MEMORY_ACCESS) && owner.contains("VarHandleSegmentAs")) {
      checkValue(name, Type.getArgumentTypes(descriptor));
      call.run();
    } else {
      call.run();
    }
  }

  /** The JDK's own check comes first, so that an access which it refuses is no fault. */
  private void checkRange(Runnable boundsCheck) {
    Type[] types = {SEGMENT_TYPE, Type.LONG_TYPE, Type.LONG_TYPE, Type.BOOLEAN_TYPE};
    storeAll(types);
    loadAll(types);
    boundsCheck.run();
    load(types, 0);
    loadChecks(code);
    load(types, 0);
    callLongGetter(code, "unsafeGetOffset");
    load(types, 1);
    code.math(GeneratorAdapter.ADD, Type.LONG_TYPE);
    load(types, 2);
    load(types, 3);
    callAccess(this);
  }

  /**
   * The call's arguments are a session, a base and an address, and the method's second is the
   * segment.
   */
  private void checkValue(String name, Type[] types) {
    if (types.length < 3 || types[2].getSort() != Type.LONG) {
      throw new Target.Mismatch(owner + " calls " + name + " with no address");
    }
    storeAll(types);
    code.loadArg(1);
    code.checkCast(SEGMENT_TYPE);
    loadChecks(code);
    load(types, 2);
    code.push(widthIn(name));
    code.push(name.startsWith("get") && !name.startsWith("getAnd"));
    callAccess(this);
    loadAll(types);
  }

  private static void checkFill(MethodCode method) {
    GeneratorAdapter code = method.code;
    code.loadThis();
    loadChecks(code);
    code.loadThis();
    callLongGetter(code, "unsafeGetOffset");
    code.loadThis();
    callLongGetter(code, "byteSize");
    code.push(false);
    callAccess(method);
  }

  private static long widthIn(String accessor) {
    for (int index = 0; index < CARRIERS.size(); index++) {
      if (accessor.contains(CARRIERS.get(index))) {
        return 1L << (index / 2);
      }
    }
    throw new Target.Mismatch(accessor + " has no known width");
  }

  private static void loadChecks(GeneratorAdapter code) {
    code.getField(SEGMENT_TYPE, Gate.STATE_FIELD, Type.getType(Gate.STATE_TYPE));
  }

  private static void callLongGetter(GeneratorAdapter code, String name) {
    code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, SEGMENT_TYPE.getInternalName(), name, "()J", false);
  }

  private static void callAccess(MethodCode method) {
    method.callBridge("access", "(" + Gate.STATE_TYPE + "JJZ)V");
  }

  private void storeAll(Type[] types) {
    spare = firstSpareVariable();
    for (int index = types.length - 1; index >= 0; index--) {
      mv.visitVarInsn(types[index].getOpcode(Opcodes.ISTORE), spare + 2 * index);
    }
  }

  private void loadAll(Type[] types) {
    for (int index = 0; index < types.length; index++) {
      load(types, index);
    }
  }

  private void load(Type[] types, int index) {
    mv.visitVarInsn(types[index].getOpcode(Opcodes.ILOAD), spare + 2 * index);
  }
}
