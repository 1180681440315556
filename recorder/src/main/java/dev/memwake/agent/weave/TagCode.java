package dev.memwake.agent.weave;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.TypePath;

/**
 * Tells the bridge which call instruction a thread is under, for as long as that call lasts:
 *
 * <pre>{@code
 * Bridge.tag(17);
 * try { unsafe.allocateMemory(size); } finally { Bridge.tag(-17); }
 * }</pre>
 */
public final class TagCode extends MethodCode {

  /** The thread has entered a static initializer. */
  public static final int INITIALIZING = 0;

  private final Tagger tagger;
  private final List<Runnable> ownHandlers = new ArrayList<>();
  private int calls;
  private int line;

  /** Picks the calls that get a tag. Class names are dotted. */
  public interface Tagger {
    boolean wants(String calledClass, String calledMethod);

    /**
     * A number above zero for a call that is wanted.
     *
     * @param place tells it from the caller's other calls, also in another version of the class
     */
    int tagOf(Target.Method caller, String place, String calledClass, String calledMethod);
  }

  private TagCode(MethodVisitor next, Target.Place place, Tagger tagger) {
    super(next, place);
    this.tagger = tagger;
  }

  /** Tags a class's calls. A class that makes none of them is not parsed beyond its constants. */
  public static void tagCalls(Target type, Tagger tagger) {
    if (type.hasFrames() && type.mayCall(tagger::wants)) {
      type.patch("", (next, place) -> new TagCode(next, place, tagger));
    }
  }

  public static void markInitializer(Target type) {
    if (type.declares("<clinit>")) {
      type.patch(
          "<clinit>",
          (next, place) ->
              new MethodVisitor(Opcodes.ASM9, next) {
                @Override
                public void visitCode() {
                  super.visitCode();
                  super.visitInsn(Opcodes.ICONST_0 + INITIALIZING);
                  super.visitMethodInsn(
                      Opcodes.INVOKESTATIC, BridgeFields.BRIDGE, "tag", "(I)V", false);
                }
              });
    }
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    line = number;
    super.visitLineNumber(number, start);
  }

  /** The JVM takes the first handler that fits, so the method's own go in after the tags'. */
  @Override
  public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
    ownHandlers.add(() -> super.visitTryCatchBlock(start, end, handler, type));
  }

  /** These name a handler by its place in the table. No running program can read them. */
  @Override
  public @Nullable AnnotationVisitor visitTryCatchAnnotation(
      int type, TypePath path, String descriptor, boolean visible) {
    return null;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String callee, String name, String descriptor, boolean isInterface) {
    String calledClass = callee.replace('/', '.');
    List<Object> locals = tagger.wants(calledClass, name) ? frame().locals() : null;
    if (locals == null || locals.stream().anyMatch(TagCode::isUnconstructed)) {
      super.visitMethodInsn(opcode, callee, name, descriptor, isInterface);
      return;
    }
    Label start = new Label();
    Label end = new Label();
    Label handler = new Label();
    super.visitTryCatchBlock(start, end, handler, null);
    int tag = tagger.tagOf(method, calls++ + " at " + line, calledClass, name);
    tag(tag);
    code.mark(start);
    super.visitMethodInsn(opcode, callee, name, descriptor, isInterface);
    code.mark(end);
    tag(-tag);
    Frame after = frame();
    Label proceed = new Label();
    code.goTo(proceed);
    // The handler lies inside the same ranges as the call, so the method's own still apply.
    land(handler, new Frame(locals, List.of("java/lang/Throwable")));
    tag(-tag);
    code.throwException();
    land(proceed, after);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    ownHandlers.forEach(Runnable::run);
    super.visitMaxs(maxStack, maxLocals);
  }

  private void tag(int tag) {
    code.push(tag);
    callBridge("tag", "(I)V");
  }

  /** The verifier has rules of its own for a handler round such a variable. */
  private static boolean isUnconstructed(Object type) {
    return type instanceof Label || Opcodes.UNINITIALIZED_THIS.equals(type);
  }
}
