package dev.memwake.agent.weave;

import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * Gives a static native method a body that hooks can go in. The native code moves to a private
 * method, which the JVM still links, since it knows the prefix.
 */
final class NativeWrapper {
  static final String PREFIX = "$memwake$";

  private NativeWrapper() {}

  static void write(ClassVisitor type, String owner, Target.Method method, MethodVisitor body) {
    String renamed = PREFIX + method.name();
    int hidden =
        Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE | Opcodes.ACC_SYNTHETIC;
    type.visitMethod(hidden, renamed, method.descriptor(), null, null).visitEnd();

    GeneratorAdapter code =
        new GeneratorAdapter(body, method.access(), method.name(), method.descriptor());
    code.visitCode();
    code.loadArgs();
    code.visitMethodInsn(Opcodes.INVOKESTATIC, owner, renamed, method.descriptor(), false);
    code.returnValue();
    code.endMethod();
  }
}
