package dev.memwake.agent.weave;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Writes the call of an advice into a method, behind its gate. It adds no local variable. */
final class AdviceCode extends MethodCode {
  private static final Type OBJECT = Type.getType(Object.class);
  private static final String SLOTS = "[Ljava/lang/Object;";

  private final Point point;
  private final Gate gate;
  private final int id;
  private final boolean constructor;
  private final Label start = new Label();
  private boolean startHasLine;
  private boolean found;

  /** Objects from {@code new} whose own constructors are still to be called. */
  private int unfinished;

  /** A constructor's calls of {@code super} or {@code this}. Before one, no code may use it. */
  private int chainedCalls;

  /** False for code such as Groovy's, where a later instruction may come before the chaining. */
  private boolean straight = true;

  private enum Subject {
    NONE,
    THIS,
    ARGUMENT,
    TOP_OF_STACK
  }

  AdviceCode(MethodVisitor next, Target.Place place, Point point, Gate gate, int id) {
    super(next, place);
    this.point = point;
    this.gate = gate;
    this.id = id;
    this.constructor = method.name().equals("<init>");
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (!constructor) {
      code.mark(start);
    }
    if (point == Point.ENTRY) {
      advise(receiver(), true, !constructor);
    } else if (point instanceof Point.Argument) {
      advise(Subject.ARGUMENT, false, false);
    }
  }

  /** An advice that runs first would otherwise be at no line, in a stack that it takes. */
  @Override
  public void visitLineNumber(int line, Label label) {
    if (!constructor
        && !startHasLine
        && (point == Point.ENTRY || point instanceof Point.Argument)) {
      startHasLine = true;
      super.visitLineNumber(line, start);
    }
    super.visitLineNumber(line, label);
  }

  @Override
  public void visitInsn(int opcode) {
    if (point == Point.RETURN && opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      advise(receiver(), true, opcode != Opcodes.RETURN);
    }
    super.visitInsn(opcode);
  }

  /** After the instruction, since frames name an object in the making by that offset. */
  @Override
  public void visitTypeInsn(int opcode, String type) {
    super.visitTypeInsn(opcode, type);
    if (opcode == Opcodes.NEW) {
      unfinished++;
      if (point instanceof Point.New made && type.endsWith("/" + made.simpleName())) {
        advise(receiver(), true, false);
      }
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
    if (opcode == Opcodes.GETFIELD
        && point instanceof Point.Read read
        && name.equals(read.field())) {
      advise(Subject.TOP_OF_STACK, false, false);
    }
    super.visitFieldInsn(opcode, type, name, descriptor);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String callee, String name, String descriptor, boolean isInterface) {
    if (point instanceof Point.BeforeCall call && name.equals(call.name())) {
      found = true;
      advise(receiver(), true, false);
    } else if (point instanceof Point.Read read
        && opcode == Opcodes.INVOKEVIRTUAL
        && name.equals(read.getter())
        && descriptor.startsWith("()")) {
      advise(Subject.TOP_OF_STACK, false, false);
    }
    super.visitMethodInsn(opcode, callee, name, descriptor, isInterface);
    if (name.equals("<init>")) {
      initialized(callee);
    }
  }

  @Override
  public void visitFrame(
      int type, int localCount, Object @Nullable [] locals, int depth, Object @Nullable [] stack) {
    straight &= chainedCalls == 0 || (localCount > 0 && locals != null && owner.equals(locals[0]));
    super.visitFrame(type, localCount, locals, depth, stack);
  }

  /** The handler comes last, so that the method's own come before it. */
  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    if (point == Point.THROW && (!constructor || (chainedCalls == 1 && straight))) {
      Label handler = new Label();
      super.visitTryCatchBlock(start, handler, handler, null);
      List<Object> locals = isStatic() ? List.of() : List.of(owner);
      land(handler, new Frame(locals, List.of("java/lang/Throwable")));
      advise(receiver(), false, false);
      code.throwException();
    }
    super.visitMaxs(maxStack, maxLocals);
  }

  @Override
  public void visitEnd() {
    if (point instanceof Point.BeforeCall call && !found) {
      throw new Target.Mismatch(method.name() + " does not call " + call.name());
    }
    super.visitEnd();
  }

  private void initialized(String callee) {
    if (unfinished > 0) {
      unfinished--;
      return;
    }
    if (chainedCalls++ == 0) {
      code.mark(start);
    }
    if (point == Point.CONSTRUCTED && !callee.equals(owner)) {
      advise(Subject.THIS, false, false);
    }
  }

  private Subject receiver() {
    return isStatic() || (constructor && chainedCalls == 0) ? Subject.NONE : Subject.THIS;
  }

  /** Leaves the stack as it was, unless the advice makes the method return. */
  private void advise(Subject subject, boolean withArguments, boolean mayReturn) {
    Runnable shut = gate.write(this, id, () -> push(subject)) ? jump(Opcodes.IFEQ) : () -> {};
    Type result = Type.getReturnType(method.descriptor());
    Type[] arguments = withArguments ? code.getArgumentTypes() : new Type[0];
    int size = Call.FIRST_ARGUMENT + arguments.length;
    if (subject == Subject.TOP_OF_STACK) {
      beginSlotsWithTop(size, OBJECT, Call.SELF);
    } else {
      if (point == Point.RETURN && mayReturn) {
        beginSlotsWithTop(size, result, Call.RESULT);
      } else if (point == Point.THROW) {
        beginSlotsWithTop(size, OBJECT, Call.RESULT);
      } else {
        beginSlots(size);
      }
      push(subject);
      store(OBJECT, Call.SELF);
    }
    for (int index = 0; index < arguments.length; index++) {
      code.loadArg(index);
      store(arguments[index], Call.FIRST_ARGUMENT + index);
    }
    code.push(id);
    callBridge("advise", "(" + SLOTS + "I)" + SLOTS);
    if (mayReturn) {
      returnIfAsked(result);
    }
    code.pop();
    if (gate == Gate.HELD) {
      keepGuardedBlockFromC(result);
    }
    shut.run();
  }

  /** An advice that ran out of heap or stack has let the free go on, which C would abort on. */
  private void keepGuardedBlockFromC(Type result) {
    code.loadArg(0);
    callBridge("isGuarded", "(J)Z");
    Runnable proceed = jump(Opcodes.IFEQ);
    if (result.getSort() != Type.VOID) {
      code.push(0L);
    }
    code.returnValue();
    proceed.run();
  }

  private void returnIfAsked(Type result) {
    code.dup();
    Runnable proceed = jump(Opcodes.IFNULL);
    if (result.getSort() != Type.VOID) {
      code.push(Call.RESULT);
      code.arrayLoad(OBJECT);
      code.unbox(result);
    }
    code.returnValue();
    proceed.run();
  }

  private void push(Subject subject) {
    switch (subject) {
      case NONE -> code.visitInsn(Opcodes.ACONST_NULL);
      case THIS -> code.loadThis();
      case ARGUMENT -> code.loadArg(((Point.Argument) point).index());
      case TOP_OF_STACK -> code.dup();
    }
  }

  private void beginSlots(int size) {
    code.push(size);
    callBridge("slots", "(I)" + SLOTS);
  }

  private void beginSlotsWithTop(int size, Type top, int slot) {
    code.visitInsn(top.getSize() == 2 ? Opcodes.DUP2 : Opcodes.DUP);
    beginSlots(size);
    code.swap(top, OBJECT);
    store(top, slot);
  }

  /** The bridge does the boxing, since there a full heap does not throw into the program. */
  private void store(Type type, int slot) {
    boolean whole = List.of("B", "S", "I", "J").contains(type.getDescriptor());
    if (whole) {
      code.cast(type, Type.LONG_TYPE);
    } else {
      code.valueOf(type);
    }
    code.push(slot);
    callBridge("with", "(" + SLOTS + (whole ? "J" : OBJECT.getDescriptor()) + "I)" + SLOTS);
  }
}
