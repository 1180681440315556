package dev.memwake.agent.weave;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The changes to JFR's own classes. */
public final class JfrCode {
  private JfrCode() {}

  /** Makes {@code putStackTrace} ask the bridge before it walks, and tell it what a walk found. */
  public static void hookStackTraces(Target writer) {
    if (writer.methods().stream().noneMatch(method -> method.signature().equals("putLong(J)V"))) {
      throw new Target.Mismatch(writer.name() + " has no method putLong");
    }
    writer.patch("putStackTrace()V", AskFirst::new);
  }

  /** The JVM does not register an object whose {@code finalize} only returns. */
  public static void emptyFinalizer(Target type) {
    if (type.declares("finalize()V")) {
      type.patch(
          "finalize()V",
          (next, method) ->
              new MethodVisitor(Opcodes.ASM9) {
                @Override
                public void visitEnd() {
                  next.visitCode();
                  next.visitInsn(Opcodes.RETURN);
                  next.visitMaxs(0, 1);
                  next.visitEnd();
                }
              });
    }
  }

  private static final class AskFirst extends MethodCode {
    AskFirst(MethodVisitor next, Target.Place place) {
      super(next, place);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      code.loadThis();
      callBridge("recallStack", "()J");
      code.dup2();
      code.push(0L);
      code.visitInsn(Opcodes.LCMP);
      Runnable walk = jump(Opcodes.IFLT);
      code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, owner, "putLong", "(J)V", false);
      code.returnValue();
      walk.run();
      code.pop2();
      code.pop();
    }

    @Override
    public void visitMethodInsn(
        int opcode, String callee, String name, String descriptor, boolean isInterface) {
      super.visitMethodInsn(opcode, callee, name, descriptor, isInterface);
      if (name.equals("getStackTraceId") && descriptor.endsWith(")J")) {
        code.dup2();
        callBridge("learnStack", "(J)V");
      }
    }
  }
}
