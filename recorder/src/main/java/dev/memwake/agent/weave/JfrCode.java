package dev.memwake.agent.weave;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.GeneratorAdapter;

/** The changes to JFR's own classes. */
public final class JfrCode {
  private JfrCode() {}

  /** Makes {@code putStackTrace} ask the bridge before it walks, and tell it what a walk found. */
  public static void hookStackTraces(Target writer) {
    if (writer.methods().stream().noneMatch(method -> method.signature().equals("putLong(J)V"))) {
      throw new Target.Mismatch(writer.name() + " has no method putLong");
    }
    String owner = writer.name().replace('.', '/');
    writer.patch("putStackTrace()V", (next, method) -> new AskFirst(next, method, owner));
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

  private static final class AskFirst extends MethodVisitor {
    private final GeneratorAdapter code;
    private final String owner;

    AskFirst(MethodVisitor next, Target.Method method, String owner) {
      super(Opcodes.ASM9, next);
      this.code = new GeneratorAdapter(next, method.access(), method.name(), method.descriptor());
      this.owner = owner;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      Label walk = new Label();
      code.loadThis();
      super.visitMethodInsn(Opcodes.INVOKESTATIC, BridgeFields.BRIDGE, "recallStack", "()J", false);
      code.dup2();
      code.push(0L);
      super.visitInsn(Opcodes.LCMP);
      code.ifZCmp(GeneratorAdapter.EQ, walk);
      super.visitMethodInsn(Opcodes.INVOKEVIRTUAL, owner, "putLong", "(J)V", false);
      code.returnValue();
      code.mark(walk);
      super.visitFrame(
          Opcodes.F_FULL, 1, new Object[] {owner}, 2, new Object[] {owner, Opcodes.LONG});
      code.pop2();
      code.pop();
    }

    @Override
    public void visitMethodInsn(
        int opcode, String callee, String name, String descriptor, boolean isInterface) {
      super.visitMethodInsn(opcode, callee, name, descriptor, isInterface);
      if (name.equals("getStackTraceId") && descriptor.endsWith(")J")) {
        code.dup2();
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC, BridgeFields.BRIDGE, "learnStack", "(J)V", false);
      }
    }
  }
}
