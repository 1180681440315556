package dev.memwake.agent.weave;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Keeps the owner of a block reachable until its {@code close()} returns. Compiled code lets go of
 * an object after its last use, so a collection in the middle of the release would make it a leak.
 */
public final class FenceCode extends MethodCode {
  private FenceCode(MethodVisitor next, Target.Place place) {
    super(next, place);
  }

  public static void keepUntilClosed(Target owner) {
    owner.patch("close()V", FenceCode::new);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode == Opcodes.RETURN) {
      code.loadThis();
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          "java/lang/ref/Reference",
          "reachabilityFence",
          "(Ljava/lang/Object;)V",
          false);
    }
    super.visitInsn(opcode);
  }
}
