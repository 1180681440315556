package dev.memwake.agent.weave;

import java.lang.reflect.Modifier;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Writes the call of a {@link Cue} into a method. It adds no branch, so it needs no frames. */
abstract class CueCode extends MethodVisitor {
  final MethodVisitor next;
  private final int id;

  CueCode(MethodVisitor next, int id) {
    super(Opcodes.ASM9, next);
    this.next = next;
    this.id = id;
  }

  final void cueThis() {
    next.visitVarInsn(Opcodes.ALOAD, 0);
    cue();
  }

  /** Takes the object at the top of the stack. */
  final void cue() {
    next.visitLdcInsn(id);
    next.visitMethodInsn(
        Opcodes.INVOKESTATIC, BridgeFields.BRIDGE, "cue", "(Ljava/lang/Object;I)V", false);
  }

  static final class OnEntry extends CueCode {
    OnEntry(MethodVisitor next, int id) {
      super(next, id);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      cueThis();
    }
  }

  static final class OnReturn extends CueCode {
    OnReturn(MethodVisitor next, int id) {
      super(next, id);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        cueThis();
      }
      super.visitInsn(opcode);
    }
  }

  static final class OnRead extends CueCode {
    private final String field;
    private final String getter;
    private final boolean hasThis;

    OnRead(MethodVisitor next, int id, Target.Method method, String field, String getter) {
      super(next, id);
      this.field = field;
      this.getter = getter;
      this.hasThis = !Modifier.isStatic(method.access()) && !method.name().equals("<init>");
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      if (opcode == Opcodes.GETFIELD && name.equals(field)) {
        cueTop();
      }
      super.visitFieldInsn(opcode, owner, name, descriptor);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (opcode == Opcodes.INVOKEVIRTUAL && name.equals(getter) && descriptor.startsWith("()")) {
        cueTop();
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    }

    /** After the instruction, since frames name an object in the making by that offset. */
    @Override
    public void visitTypeInsn(int opcode, String type) {
      super.visitTypeInsn(opcode, type);
      if (hasThis && opcode == Opcodes.NEW && type.equals("java/lang/AssertionError")) {
        cueThis();
      }
    }

    private void cueTop() {
      next.visitInsn(Opcodes.DUP);
      cue();
    }
  }
}
