package dev.memwake.agent.weave;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Hooks a constructor from its call of {@code super} or {@code this} on. Before that the verifier
 * lets no code touch the object.
 */
final class ConstructorCode extends AdviceCode {
  private final String owner;
  private final @Nullable CueCode begun;
  private final Label initialized = new Label();

  /** Objects from {@code new} whose own constructors are still to be called. */
  private int unfinished;

  private int chainedCalls;
  private boolean sawFrameSinceChaining;

  /** False for code such as Groovy's, where a later instruction may come before the chaining. */
  private boolean straight = true;

  ConstructorCode(
      MethodVisitor next,
      Target.Method method,
      boolean hasFrames,
      String owner,
      @Nullable CueCode begun,
      int failedId) {
    super(next, method, hasFrames, failedId);
    this.owner = owner;
    this.begun = begun;
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    if (opcode == Opcodes.NEW) {
      unfinished++;
    }
    super.visitTypeInsn(opcode, type);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String callee, String name, String descriptor, boolean isInterface) {
    super.visitMethodInsn(opcode, callee, name, descriptor, isInterface);
    if (!name.equals("<init>")) {
      return;
    }
    if (unfinished > 0) {
      unfinished--;
      return;
    }
    if (chainedCalls++ == 0) {
      code.mark(initialized);
    }
    if (begun != null && !callee.equals(owner)) {
      begun.cueThis();
    }
  }

  @Override
  public void visitFrame(
      int type, int localCount, Object @Nullable [] locals, int depth, Object @Nullable [] stack) {
    if (chainedCalls > 0) {
      // Any frame but a full one takes the state of this from the frame before it.
      straight &=
          (type == Opcodes.F_FULL && locals != null)
              ? Arrays.asList(locals).subList(0, localCount).indexOf(owner) == 0
              : sawFrameSinceChaining;
      sawFrameSinceChaining = true;
    }
    super.visitFrame(type, localCount, locals, depth, stack);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    if (chainedCalls == 1 && straight) {
      adviseOnThrow(initialized, owner);
    }
    super.visitMaxs(maxStack, maxLocals);
  }
}
