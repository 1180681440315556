package dev.memwake.agent.weave;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * A class that is being loaded, and the hooks that a source wants in it. A method is named with the
 * start of its descriptor, as in {@code "allocate(JJ)"}. Hooks change only the bodies of methods.
 */
public final class Target {
  private final @Nullable ClassLoader loader;
  private final ClassReader reader;
  private final ToIntFunction<Advice> registry;
  private final List<Method> methods = new ArrayList<>();
  private final List<Patch> patches = new ArrayList<>();

  /** A method of the class. The access flags are those of {@link java.lang.reflect.Modifier}. */
  public record Method(int access, String name, String descriptor) {
    public String signature() {
      return name + descriptor;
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

  public List<Method> methods() {
    return List.copyOf(methods);
  }

  /** Runs the advice first. It may skip the method, unless that is a constructor. */
  public void before(String signature, Advice advice) {
    int id = registry.applyAsInt(advice);
    patch(signature, (next, method) -> new AdviceCode.Before(next, method, hasFrames(), id));
  }

  /** Runs the advice when the method returns. It may replace the result. */
  public void after(String signature, Advice advice) {
    int id = registry.applyAsInt(advice);
    patch(signature, (next, method) -> new AdviceCode.After(next, method, hasFrames(), id));
  }

  /** Runs the advice, with no arguments, when a method that is no constructor throws. */
  public void onThrow(String signature, Advice advice) {
    int id = registry.applyAsInt(advice);
    String owner = reader.getClassName();
    patch(
        signature, (next, method) -> new AdviceCode.OnThrow(next, method, hasFrames(), id, owner));
  }

  /** Runs the advice inside the method, just before each of its calls to a method of this name. */
  public void beforeCall(String signature, String callee, Advice advice) {
    int id = registry.applyAsInt(advice);
    patch(
        signature,
        (next, method) -> new AdviceCode.BeforeCall(next, method, hasFrames(), id, callee));
  }

  void patch(String signature, BiFunction<MethodVisitor, Method, MethodVisitor> rewriter) {
    int before = patches.size();
    for (Method method : methods) {
      if (method.canBeHooked() && method.signature().startsWith(signature)) {
        patch(method, rewriter);
      }
    }
    if (patches.size() == before) {
      throw new Mismatch(name() + " has no method " + signature);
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
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String generic, String[] exceptions) {
            MethodVisitor code = super.visitMethod(access, name, descriptor, generic, exceptions);
            for (Patch patch : patches) {
              Method method = patch.method();
              if (method.name().equals(name) && method.descriptor().equals(descriptor)) {
                code = patch.rewriter().apply(code, method);
              }
            }
            return code;
          }
        },
        0);
    return writer.toByteArray();
  }

  private boolean hasFrames() {
    int majorVersionOffset = 6;
    return reader.readUnsignedShort(majorVersionOffset) >= Opcodes.V1_6;
  }
}
