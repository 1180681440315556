package dev.memwake.agent.weave;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * A class that is being loaded, and the hooks that a source wants in it. A method is named with the
 * start of its descriptor, as in {@code "allocate(JJ)"}.
 */
public final class Target {
  private final @Nullable ClassLoader loader;
  private final ClassReader reader;
  private final ToIntFunction<Advice> registry;
  private final List<Method> methods = new ArrayList<>();
  private final List<Method> wrappers = new ArrayList<>();
  private final List<Patch> patches = new ArrayList<>();
  private boolean tagged;

  /** A method of the class. The access flags are those of {@link java.lang.reflect.Modifier}. */
  public record Method(int access, String name, String descriptor) {
    public String signature() {
      return name + descriptor;
    }

    private boolean is(String otherName, String otherDescriptor) {
      return name.equals(otherName) && descriptor.equals(otherDescriptor);
    }

    public boolean isSynthetic() {
      return (access & Opcodes.ACC_SYNTHETIC) != 0;
    }

    /** Bridge methods are left out, since each only calls another that is hooked. */
    public boolean canBeHooked() {
      return (access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_BRIDGE)) == 0;
    }
  }

  /** The class is not what a source knows. It is left untouched, and the source is switched off. */
  public static final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Mismatch(String message) {
      super(message);
    }
  }

  private record Patch(Method method, BiFunction<MethodVisitor, Method, MethodVisitor> rewriter) {}

  Target(@Nullable ClassLoader loader, byte[] bytes, ToIntFunction<Advice> registry) {
    this.loader = loader;
    this.reader = new ClassReader(bytes);
    this.registry = registry;
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String generic, String[] exceptions) {
            methods.add(new Method(access, name, descriptor));
            return null;
          }
        },
        ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
  }

  public String name() {
    return reader.getClassName().replace('/', '.');
  }

  public @Nullable ClassLoader loader() {
    return loader;
  }

  /** The names of its superclass and of the interfaces that it declares. */
  public List<String> parents() {
    return Supertypes.in(reader);
  }

  public boolean isConcrete() {
    return (reader.getAccess() & Opcodes.ACC_ABSTRACT) == 0;
  }

  public List<Method> methods() {
    return List.copyOf(methods);
  }

  /** Whether the class has such a method that can be hooked. */
  public boolean declares(String signature) {
    return !hookable(signature).isEmpty();
  }

  /** Refuses a class that lacks such a method. */
  public void require(String signature) {
    if (!declares(signature)) {
      throw new Mismatch(name() + " has no method " + signature);
    }
  }

  /** Runs the advice first. It may skip the method, unless that is a constructor. */
  public void before(String signature, Advice advice) {
    int id = registry.applyAsInt(advice);
    patch(signature, (next, method) -> new AdviceCode.Before(next, method, hasFrames(), id));
  }

  /** The same, while the gate is open. */
  public void before(String signature, Gate gate, Advice advice) {
    int id = registry.applyAsInt(advice);
    String owner = reader.getClassName();
    patch(signature, (next, m) -> new GatedCode.Before(next, m, hasFrames(), id, gate, owner));
  }

  /** Runs the advice when the method returns. It may replace the result. */
  public void after(String signature, Advice advice) {
    int id = registry.applyAsInt(advice);
    patch(signature, (next, method) -> new AdviceCode.After(next, method, hasFrames(), id));
  }

  /** The same, while the gate is open. */
  public void after(String signature, Gate gate, Advice advice) {
    int id = registry.applyAsInt(advice);
    String owner = reader.getClassName();
    patch(signature, (next, m) -> new GatedCode.After(next, m, hasFrames(), id, gate, owner));
  }

  /** Runs the advice wherever the method creates an object of a class with this simple name. */
  public void onNew(String signature, String simpleName, Advice advice) {
    int id = registry.applyAsInt(advice);
    patch(signature, (next, m) -> new AdviceCode.OnNew(next, m, hasFrames(), id, "/" + simpleName));
  }

  /**
   * Gives the class the hidden field {@link Gate#TAG}, for a library's objects that are too hot to
   * look up in a table. It works only while the class is first loaded.
   */
  public void addTag() {
    tagged = true;
  }

  /**
   * Runs the advice, with no arguments, when the method throws: a constructor, after its first
   * call.
   */
  public void onThrow(String signature, Advice advice) {
    int id = registry.applyAsInt(advice);
    String owner = reader.getClassName();
    patch(
        signature,
        (next, method) ->
            method.name().equals("<init>")
                ? new ConstructorCode(next, method, hasFrames(), owner, null, id)
                : new AdviceCode.OnThrow(next, method, hasFrames(), id, owner));
  }

  /** Runs the advice inside the method, just before each of its calls to a method of this name. */
  public void beforeCall(String signature, String callee, Advice advice) {
    int id = registry.applyAsInt(advice);
    patch(
        signature,
        (next, method) -> new AdviceCode.BeforeCall(next, method, hasFrames(), id, callee));
  }

  /** Offers the receiver to the cue first. Not for constructors. */
  public void onEntry(String signature, Cue cue) {
    int id = registry.applyAsInt(cue);
    patch(signature, (next, method) -> new CueCode.OnEntry(next, id));
  }

  /** Offers the receiver to the cue when the method returns. */
  public void onReturn(String signature, Cue cue) {
    int id = registry.applyAsInt(cue);
    patch(signature, (next, method) -> new CueCode.OnReturn(next, id));
  }

  /**
   * Offers a new object to the cue once, as soon as the superclass's constructor has returned. Runs
   * the advice if a constructor of this class throws after that.
   */
  public void onConstruction(Cue begun, Advice failed) {
    int begunId = registry.applyAsInt(begun);
    int failedId = registry.applyAsInt(failed);
    String owner = reader.getClassName();
    patch(
        "<init>(",
        (next, method) ->
            new ConstructorCode(
                next, method, hasFrames(), owner, new CueCode.OnEntry(next, begunId), failedId));
  }

  /**
   * Offers the cue each object of which these methods read the field or call the getter. If an
   * assertion fails on the way there, it offers their receiver.
   */
  public void onRead(Predicate<Method> wanted, String field, String getter, Cue cue) {
    int id = registry.applyAsInt(cue);
    for (Method each : hookable("")) {
      if (wanted.test(each)) {
        patch(each, (next, method) -> new CueCode.OnRead(next, id, method, field, getter));
      }
    }
  }

  /**
   * Lets the hooks that follow go in a static native method. This alone adds a method, so it works
   * only while the class is first loaded.
   */
  public void wrapNative(String signature) {
    int flags = Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE;
    for (int i = 0; i < methods.size(); i++) {
      Method method = methods.get(i);
      if ((method.access() & flags) == flags && method.signature().startsWith(signature)) {
        Method wrapper =
            new Method(method.access() & ~Opcodes.ACC_NATIVE, method.name(), method.descriptor());
        methods.set(i, wrapper);
        wrappers.add(wrapper);
      }
    }
  }

  void patch(String signature, BiFunction<MethodVisitor, Method, MethodVisitor> rewriter) {
    require(signature);
    for (Method method : hookable(signature)) {
      patch(method, rewriter);
    }
  }

  void patch(Method method, BiFunction<MethodVisitor, Method, MethodVisitor> rewriter) {
    patches.add(new Patch(method, rewriter));
  }

  /** Returns null if no hook was asked for. */
  byte @Nullable [] rewrite() {
    if (patches.isEmpty()) {
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String generic, String[] exceptions) {
            Method wrapper = wrapperOf(name, descriptor);
            int flags = wrapper == null ? access : wrapper.access();
            MethodVisitor code = super.visitMethod(flags, name, descriptor, generic, exceptions);
            for (Patch patch : patches) {
              if (patch.method().is(name, descriptor)) {
                code = patch.rewriter().apply(code, patch.method());
              }
            }
            if (wrapper == null) {
              return code;
            }
            NativeWrapper.write(writer, reader.getClassName(), wrapper, code);
            return null;
          }
        },
        0);
    if (tagged) {
      int access = Opcodes.ACC_PRIVATE | Opcodes.ACC_TRANSIENT | Opcodes.ACC_SYNTHETIC;
      writer.visitField(access, Gate.TAG, Gate.TAG_TYPE, null, null).visitEnd();
    }
    return writer.toByteArray();
  }

  private List<Method> hookable(String signature) {
    List<Method> found = new ArrayList<>();
    for (Method method : methods) {
      if (method.canBeHooked() && method.signature().startsWith(signature)) {
        found.add(method);
      }
    }
    return found;
  }

  private @Nullable Method wrapperOf(String name, String descriptor) {
    for (Method wrapper : wrappers) {
      if (wrapper.is(name, descriptor)) {
        return wrapper;
      }
    }
    return null;
  }

  private boolean hasFrames() {
    int majorVersionOffset = 6;
    return reader.readUnsignedShort(majorVersionOffset) >= Opcodes.V1_6;
  }
}
