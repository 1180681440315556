package dev.memwake.agent.weave;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * A test ahead of an advice. While it fails, the method boxes nothing and pays only for the test.
 */
public final class Gate {
  /** The field that {@link Target#addStateField} gives a class. */
  public static final String STATE_FIELD = "memwake$state";

  static final String STATE_TYPE = "Ljava/lang/Object;";

  public static final Gate OPEN = new Gate(null, null);

  /** Open for an object whose state field is set. Only for the class that was given the field. */
  public static final Gate HAS_STATE =
      asking(
          "isSet",
          "(" + STATE_TYPE + ")Z",
          method -> {
            method.code.loadThis();
            method.code.visitFieldInsn(Opcodes.GETFIELD, method.owner, STATE_FIELD, STATE_TYPE);
          });

  /** Open while the agent tracks new blocks. */
  public static final Gate ARMED = asking("isArmed", "()Z", method -> {});

  /** Open from the first recording on, for the releases that must be followed after it. */
  public static final Gate EVER_ARMED = asking("wasArmed", "()Z", method -> {});

  /**
   * For the start of a {@code free} or a {@code realloc}: open if the first argument is the address
   * of a tracked block. If that has guards the method is skipped, even if its advice could not run.
   */
  public static final Gate HELD = asking("isHeld", "(J)Z", method -> method.code.loadArg(0));

  /** Open if the first two arguments, an address and a size, could reach a tracked block. */
  public static final Gate REACHES_BLOCK =
      asking("mayReachBlock", "(JJ)Z", method -> method.code.loadArgs(0, 2));

  /** Open while the JUnit extension has a run. */
  public static final Gate TESTING = asking("isTesting", "()Z", method -> {});

  private final @Nullable Consumer<MethodCode> test;
  private final @Nullable Predicate<Object> onSubject;

  private Gate(@Nullable Consumer<MethodCode> test, @Nullable Predicate<Object> onSubject) {
    this.test = test;
    this.onSubject = onSubject;
  }

  /**
   * Open if the sampler is about to pick a block of the size in this argument. The advice must then
   * offer it that block, or it would pick the next one too.
   */
  public static Gate picking(int sizeArgument) {
    return asking(
        "isDue",
        "(J)Z",
        method -> {
          method.code.loadArg(sizeArgument);
          method.code.cast(method.code.getArgumentTypes()[sizeArgument], Type.LONG_TYPE);
        });
  }

  /**
   * Open if the advice's subject passes a quick test. It is shut until the agent is first armed,
   * and wherever there is no subject.
   */
  public static Gate when(Predicate<Object> subject) {
    return new Gate(null, subject);
  }

  boolean isOpenFor(Object subject) {
    return onSubject != null && onSubject.test(subject);
  }

  /** Writes code that pushes whether it is open. Returns false, with none, if it always is. */
  boolean write(MethodCode method, int id, Runnable pushSubject) {
    if (test != null) {
      test.accept(method);
    } else if (onSubject != null) {
      pushSubject.run();
      method.code.push(id);
      method.callBridge("isOpen", "(Ljava/lang/Object;I)Z");
    }
    return this != OPEN;
  }

  private static Gate asking(String question, String descriptor, Consumer<MethodCode> arguments) {
    return new Gate(arguments.andThen(method -> method.callBridge(question, descriptor)), null);
  }
}
