package dev.memwake.agent.weave;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Writes an advice behind a {@link Gate}. The method's own frames are each relative to the one
 * before, so the gate's branch can go only at its very start or after its end.
 */
abstract class GatedCode extends AdviceCode {
  final Gate gate;
  final String owner;

  GatedCode(
      MethodVisitor next,
      Target.Method method,
      boolean hasFrames,
      int id,
      Gate gate,
      String owner) {
    super(next, method, hasFrames, id);
    this.gate = gate;
    this.owner = owner;
  }

  static final class Before extends GatedCode {
    Before(MethodVisitor next, Target.Method method, boolean frames, int id, Gate g, String owner) {
      super(next, method, frames, id, g, owner);
    }

    @Override
    public void visitCode() {
      Label shut = new Label();
      super.visitCode();
      gate.write(code, owner, shut);
      adviseFirst();
      code.mark(shut);
      if (hasFrames) {
        super.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
      }
      // The method may begin with a frame of its own, and two cannot share an offset.
      super.visitInsn(Opcodes.NOP);
    }
  }

  /** Each return becomes a jump to one new ending. */
  static final class After extends GatedCode {
    private final Label ending = new Label();

    After(MethodVisitor next, Target.Method method, boolean frames, int id, Gate g, String owner) {
      super(next, method, frames, id, g, owner);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        code.goTo(ending);
      } else {
        super.visitInsn(opcode);
      }
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      Label shut = new Label();
      markWithResult(ending);
      gate.write(code, owner, shut);
      adviseLast();
      markWithResult(shut);
      code.returnValue();
      super.visitMaxs(maxStack, maxLocals);
    }

    private void markWithResult(Label label) {
      code.mark(label);
      if (hasFrames) {
        List<Object> locals = new ArrayList<>();
        if (!Modifier.isStatic(method.access())) {
          locals.add(owner);
        }
        for (Type argument : code.getArgumentTypes()) {
          locals.add(inFrame(argument));
        }
        Object[] stack =
            result.getSort() == Type.VOID ? new Object[0] : new Object[] {inFrame(result)};
        super.visitFrame(Opcodes.F_FULL, locals.size(), locals.toArray(), stack.length, stack);
      }
    }

    private static Object inFrame(Type type) {
      return switch (type.getSort()) {
        case Type.OBJECT, Type.ARRAY -> type.getInternalName();
        case Type.LONG -> Opcodes.LONG;
        case Type.DOUBLE -> Opcodes.DOUBLE;
        case Type.FLOAT -> Opcodes.FLOAT;
        default -> Opcodes.INTEGER;
      };
    }
  }
}
