package dev.memwake.agent.weave;

import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * A test that is written into a hot method ahead of its advice. While it fails, the method boxes
 * nothing and pays only for the test.
 */
public final class Gate {
  /** The field that {@link Target#addTag} gives a class. */
  public static final String TAG = "memwake$tag";

  static final String TAG_TYPE = "Ljava/lang/Object;";

  /** Open for an object that has a tag. Only for the class that was given the field. */
  public static final Gate TAGGED =
      new Gate(
          (code, owner, shut) -> {
            code.loadThis();
            code.visitFieldInsn(Opcodes.GETFIELD, owner, TAG, TAG_TYPE);
            code.ifNull(shut);
          });

  /** Open while the agent tracks new blocks. */
  public static final Gate ARMED =
      new Gate((code, owner, shut) -> ask(code, "isArmed", "()Z", shut));

  /** Open from the first recording on, for the releases that must be followed after it. */
  public static final Gate EVER_ARMED =
      new Gate((code, owner, shut) -> ask(code, "wasArmed", "()Z", shut));

  /** Open if the first argument, a {@code long}, is the address of a tracked block. */
  public static final Gate HELD =
      new Gate(
          (code, owner, shut) -> {
            code.loadArg(0);
            ask(code, "isHeld", "(J)Z", shut);
          });

  /** Open while the JUnit extension has a run. */
  public static final Gate TESTING =
      new Gate((code, owner, shut) -> ask(code, "isTesting", "()Z", shut));

  private final Test test;

  private interface Test {
    void write(GeneratorAdapter code, String owner, Label shut);
  }

  private Gate(Test test) {
    this.test = test;
  }

  /**
   * Open if the sampler is about to pick a block of the size in this argument. The advice must then
   * offer it that block, or it would pick the next one too.
   */
  public static Gate picking(int sizeArgument) {
    return new Gate(
        (code, owner, shut) -> {
          code.loadArg(sizeArgument);
          code.cast(code.getArgumentTypes()[sizeArgument], Type.LONG_TYPE);
          ask(code, "isDue", "(J)Z", shut);
        });
  }

  /** Writes a jump to the label, which is taken if the gate is shut. */
  void write(GeneratorAdapter code, String owner, Label shut) {
    test.write(code, owner, shut);
  }

  private static void ask(GeneratorAdapter code, String question, String descriptor, Label shut) {
    code.visitMethodInsn(Opcodes.INVOKESTATIC, BridgeFields.BRIDGE, question, descriptor, false);
    code.ifZCmp(GeneratorAdapter.EQ, shut);
  }
}
