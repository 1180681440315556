package dev.memwake.agent.weave;

import java.lang.reflect.Modifier;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * Writes the call of an advice into a method. It adds no local variable and writes its own stack
 * map frames, since computing frames would load classes.
 */
abstract class AdviceCode extends MethodVisitor {
  private static final Type OBJECT = Type.getType(Object.class);

  final Target.Method method;
  final GeneratorAdapter code;
  final Type result;
  final boolean hasFrames;
  private final int id;

  AdviceCode(MethodVisitor next, Target.Method method, boolean hasFrames, int id) {
    super(Opcodes.ASM9, next);
    this.method = method;
    this.code = new GeneratorAdapter(next, method.access(), method.name(), method.descriptor());
    this.result = Type.getReturnType(method.descriptor());
    this.hasFrames = hasFrames;
    this.id = id;
  }

  /** Pushes the slots of a {@link Call}. */
  final void pushSlots(boolean withSelf, boolean withArguments) {
    Type[] arguments = withArguments ? code.getArgumentTypes() : new Type[0];
    code.push(Call.FIRST_ARGUMENT + arguments.length);
    code.newArray(OBJECT);
    if (withSelf && !Modifier.isStatic(method.access())) {
      code.dup();
      code.push(Call.SELF);
      code.loadThis();
      code.arrayStore(OBJECT);
    }
    for (int i = 0; i < arguments.length; i++) {
      code.dup();
      code.push(Call.FIRST_ARGUMENT + i);
      code.loadArg(i);
      code.valueOf(arguments[i]);
      code.arrayStore(OBJECT);
    }
  }

  /** Runs the advice on the slots at the top of the stack, and leaves them there. */
  final void advise() {
    code.push(id);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC,
        BridgeFields.BRIDGE,
        "advise",
        "([Ljava/lang/Object;I)[Ljava/lang/Object;",
        false);
  }

  /** Replaces the slots at the top of the stack with their result, if the method has one. */
  final void takeResult() {
    if (result.getSort() == Type.VOID) {
      code.pop();
    } else {
      code.push(Call.RESULT);
      code.arrayLoad(OBJECT);
      code.unbox(result);
    }
  }

  /** Adds a handler. Call it at the end of the code, so that the method's own come before it. */
  final void adviseOnThrow(Label start, String owner) {
    Label handler = code.mark();
    super.visitTryCatchBlock(start, handler, handler, null);
    if (hasFrames) {
      Object[] locals = Modifier.isStatic(method.access()) ? new Object[0] : new Object[] {owner};
      super.visitFrame(
          Opcodes.F_FULL, locals.length, locals, 1, new Object[] {"java/lang/Throwable"});
    }
    pushSlots(true, false);
    advise();
    code.pop();
    code.throwException();
  }

  /** Runs the advice at the start of the method, and returns at once if it says so. */
  final void adviseFirst() {
    boolean constructor = method.name().equals("<init>");
    pushSlots(!constructor, true);
    advise();
    if (!constructor) {
      Label proceed = new Label();
      code.dup();
      code.push(Call.SKIP);
      code.arrayLoad(OBJECT);
      code.ifNull(proceed);
      takeResult();
      code.returnValue();
      code.mark(proceed);
      if (hasFrames) {
        super.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {"[Ljava/lang/Object;"});
      }
    }
    code.pop();
  }

  /** Runs the advice on the result at the top of the stack, if any, and leaves its answer there. */
  final void adviseLast() {
    if (result.getSort() == Type.VOID) {
      pushSlots(true, true);
    } else {
      code.valueOf(result);
      pushSlots(true, true);
      code.dupX1();
      code.swap();
      code.push(Call.RESULT);
      code.swap();
      code.arrayStore(OBJECT);
    }
    advise();
    takeResult();
  }

  static final class Before extends AdviceCode {
    Before(MethodVisitor next, Target.Method method, boolean hasFrames, int id) {
      super(next, method, hasFrames, id);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      adviseFirst();
    }
  }

  static final class After extends AdviceCode {
    After(MethodVisitor next, Target.Method method, boolean hasFrames, int id) {
      super(next, method, hasFrames, id);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        adviseLast();
      }
      super.visitInsn(opcode);
    }
  }

  static final class OnThrow extends AdviceCode {
    private final Label start = new Label();
    private final String owner;

    OnThrow(MethodVisitor next, Target.Method method, boolean hasFrames, int id, String owner) {
      super(next, method, hasFrames, id);
      this.owner = owner;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      code.mark(start);
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      adviseOnThrow(start, owner);
      super.visitMaxs(maxStack, maxLocals);
    }
  }

  static final class OnNew extends AdviceCode {
    private final String suffix;

    OnNew(MethodVisitor next, Target.Method method, boolean hasFrames, int id, String suffix) {
      super(next, method, hasFrames, id);
      this.suffix = suffix;
    }

    /** After the instruction, since frames name an object in the making by that offset. */
    @Override
    public void visitTypeInsn(int opcode, String type) {
      super.visitTypeInsn(opcode, type);
      if (opcode == Opcodes.NEW && type.endsWith(suffix)) {
        pushSlots(true, true);
        advise();
        code.pop();
      }
    }
  }

  static final class BeforeCall extends AdviceCode {
    private final String callee;
    private boolean found;

    BeforeCall(MethodVisitor next, Target.Method method, boolean hasFrames, int id, String callee) {
      super(next, method, hasFrames, id);
      this.callee = callee;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (name.equals(callee)) {
        found = true;
        pushSlots(true, true);
        advise();
        code.pop();
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    }

    @Override
    public void visitEnd() {
      if (!found) {
        throw new Target.Mismatch(method.name() + " does not call " + callee);
      }
      super.visitEnd();
    }
  }
}
