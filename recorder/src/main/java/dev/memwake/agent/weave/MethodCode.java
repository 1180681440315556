package dev.memwake.agent.weave;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * A method that is being rewritten. It follows the types of the variables and the stack, so that
 * added code can branch anywhere. ASM could compute such frames too, but would load classes for it.
 */
class MethodCode extends MethodVisitor {
  final Target.Method method;
  final String owner;
  final GeneratorAdapter code;

  /** Null for a class that is too old to have frames. */
  private final @Nullable AnalyzerAdapter types;

  /**
   * The types at one instruction. They are null in unreachable code, or where frames are absent.
   */
  record Frame(@Nullable List<Object> locals, @Nullable List<Object> stack) {}

  MethodCode(MethodVisitor next, Target.Place place) {
    super(Opcodes.ASM9, next);
    this.method = place.method();
    this.owner = place.owner();
    this.types =
        place.hasFrames()
            ? new AnalyzerAdapter(owner, method.access(), method.name(), method.descriptor(), next)
            : null;
    this.mv = types == null ? next : types;
    this.code = new GeneratorAdapter(mv, method.access(), method.name(), method.descriptor());
  }

  /** Writes a prologue, and leaves the rest of the method as it is. */
  static MethodVisitor atStart(
      MethodVisitor next, Target.Place place, Consumer<MethodCode> prologue) {
    return new MethodCode(next, place) {
      @Override
      public void visitCode() {
        super.visitCode();
        prologue.accept(this);
      }
    };
  }

  final Frame frame() {
    return types == null || types.locals == null
        ? new Frame(null, null)
        : new Frame(inFrame(types.locals), inFrame(types.stack));
  }

  /** Jumps if the condition holds. The action that is returned writes where the jump lands. */
  final Runnable jump(int opcode) {
    Label target = new Label();
    mv.visitJumpInsn(opcode, target);
    Frame frame = frame();
    return () -> land(target, frame);
  }

  final void land(Label label, Frame frame) {
    mv.visitLabel(label);
    List<Object> locals = frame.locals();
    List<Object> stack = frame.stack();
    if (types != null && locals != null && stack != null) {
      mv.visitFrame(Opcodes.F_NEW, locals.size(), locals.toArray(), stack.size(), stack.toArray());
    }
    // The next instruction may have a frame of its own, and two cannot share an offset.
    mv.visitInsn(Opcodes.NOP);
  }

  final void callBridge(String name, String descriptor) {
    mv.visitMethodInsn(Opcodes.INVOKESTATIC, BridgeFields.BRIDGE, name, descriptor, false);
  }

  /** The first variable that is not in use at this instruction, in a class that has frames. */
  final int firstSpareVariable() {
    return Objects.requireNonNull(Objects.requireNonNull(types).locals).size();
  }

  final boolean isStatic() {
    return Modifier.isStatic(method.access());
  }

  /** A frame lists a long or a double once, though it fills two slots. */
  private static List<Object> inFrame(List<Object> slots) {
    List<Object> listed = new ArrayList<>();
    for (int slot = 0; slot < slots.size(); ) {
      Object type = slots.get(slot);
      listed.add(type);
      slot += Opcodes.LONG.equals(type) || Opcodes.DOUBLE.equals(type) ? 2 : 1;
    }
    return listed;
  }
}
