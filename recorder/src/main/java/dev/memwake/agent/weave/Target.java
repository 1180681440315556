package dev.memwake.agent.weave;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.ToIntBiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * A class that is being loaded, and the hooks that a source wants in it. A method is named with the
 * start of its descriptor, as in {@code "allocate(JJ)"}.
 */
public final class Target {
  /** HotSpot compiles no longer method, and one that it interprets runs many times slower. */
  private static final int LONGEST_COMPILED = 8000;

  private final @Nullable ClassLoader loader;
  private final byte[] bytes;
  private final ClassReader reader;
  private final ToIntBiFunction<Gate, Advice> registry;
  private final List<Method> methods = new ArrayList<>();
  private final List<Method> wrappers = new ArrayList<>();
  private final List<Patch> patches = new ArrayList<>();
  private int stateAccess;
  private boolean shapeFixed;
  private boolean optional;

  /** A method of the class. The access flags are those of {@link java.lang.reflect.Modifier}. */
  public record Method(int access, String name, String descriptor) {
    public String signature() {
      return name + descriptor;
    }

    /** Whether its signature starts so. It makes no string, as a class may have many methods. */
    private boolean startsWith(String start) {
      return start.length() <= name.length()
          ? name.startsWith(start)
          : start.startsWith(name) && signature().startsWith(start);
    }

    private boolean is(String otherName, String otherDescriptor) {
      return name.equals(otherName) && descriptor.equals(otherDescriptor);
    }

    /** The class of each parameter, as in {@code java.lang.String} or {@code int[]}. */
    public List<String> parameters() {
      return Stream.of(Type.getArgumentTypes(descriptor)).map(Type::getClassName).toList();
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

  /** The class needs another member, but was loaded before the agent. */
  public static final class TooLate extends RuntimeException {
    private static final long serialVersionUID = 1;

    TooLate(String message) {
      super(message);
    }
  }

  /** A method with what its rewriter needs to know of its class. The owner is an internal name. */
  record Place(String owner, Method method, boolean hasFrames) {}

  private record Patch(Method method, BiFunction<MethodVisitor, Place, MethodVisitor> rewriter) {}

  Target(@Nullable ClassLoader loader, byte[] bytes, ToIntBiFunction<Gate, Advice> registry) {
    this.loader = loader;
    this.bytes = bytes;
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
    return ClassFiles.supertypesIn(reader);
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

  /** Says that a method is better off without its hooks than too long to be compiled. */
  public void hookOnlyWhereCheap() {
    optional = true;
  }

  /** Runs the advice at a point in each such method, while the gate is open. */
  public void at(Point point, String signature, Gate gate, Advice advice) {
    int id = registry.applyAsInt(gate, advice);
    patch(signature, (next, place) -> new AdviceCode(next, place, point, gate, id));
  }

  public void before(String signature, Gate gate, Advice advice) {
    at(Point.ENTRY, signature, gate, advice);
  }

  public void after(String signature, Gate gate, Advice advice) {
    at(Point.RETURN, signature, gate, advice);
  }

  public void onThrow(String signature, Advice advice) {
    at(Point.THROW, signature, Gate.EVER_ARMED, advice);
  }

  /**
   * Gives the class the hidden field {@link Gate#STATE_FIELD}, for a library's objects that are too
   * hot to look up in a table. Returns false if it is too late, since the class was loaded before
   * the agent.
   */
  public boolean addStateField() {
    stateAccess = shapeFixed ? 0 : Opcodes.ACC_PRIVATE;
    return !shapeFixed;
  }

  /** The same, for a class of the JDK's that no program can reach and others of the JDK's read. */
  void addSharedStateField() {
    if (shapeFixed) {
      throw new TooLate(name() + " was loaded before the agent");
    }
    stateAccess = Opcodes.ACC_PUBLIC;
  }

  /** The fields that such methods set to null or to a small constant, each with that value. */
  public Map<String, @Nullable Object> fieldsClearedBy(String signature) {
    return ClassFiles.fieldsClearedBy(reader, signature);
  }

  /**
   * Lets the hooks that follow go in a static native method. This alone adds a method, so it works
   * only while the class is first loaded.
   */
  public void wrapNative(String signature) {
    int flags = Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE;
    for (int i = 0; i < methods.size(); i++) {
      Method method = methods.get(i);
      if ((method.access() & flags) == flags && method.startsWith(signature)) {
        if (shapeFixed) {
          throw new TooLate(name() + " was loaded before the agent");
        }
        Method wrapper =
            new Method(method.access() & ~Opcodes.ACC_NATIVE, method.name(), method.descriptor());
        methods.set(i, wrapper);
        wrappers.add(wrapper);
      }
    }
  }

  void patch(String signature, BiFunction<MethodVisitor, Place, MethodVisitor> rewriter) {
    require(signature);
    hookable(signature).forEach(method -> patches.add(new Patch(method, rewriter)));
  }

  /** Whether its constants name a method that is wanted, by its class and its name. */
  boolean mayCall(BiPredicate<String, String> wanted) {
    return ClassFiles.namesMethod(reader, wanted);
  }

  /** Says that the class is loaded already, and so can get no field or method. */
  void fixShape() {
    shapeFixed = true;
  }

  boolean isReshaped() {
    return stateAccess != 0 || !wrappers.isEmpty();
  }

  boolean hasPatches() {
    return !patches.isEmpty();
  }

  /** Returns null if no hook was asked for. */
  byte @Nullable [] rewrite() {
    byte[] rewritten = patches.isEmpty() ? null : write();
    if (optional && rewritten != null && rewritten.length > LONGEST_COMPILED) {
      Set<String> tooLong = ClassFiles.methodsLongerThan(LONGEST_COMPILED, rewritten);
      tooLong.removeAll(ClassFiles.methodsLongerThan(LONGEST_COMPILED, bytes));
      if (patches.removeIf(patch -> tooLong.contains(patch.method().signature()))) {
        return rewrite();
      }
    }
    return rewritten;
  }

  private byte[] write() {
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
                code =
                    patch
                        .rewriter()
                        .apply(code, new Place(reader.getClassName(), patch.method(), hasFrames()));
              }
            }
            if (wrapper == null) {
              return code;
            }
            NativeWrapper.write(writer, reader.getClassName(), wrapper, code);
            return null;
          }
        },
        ClassReader.EXPAND_FRAMES);
    if (stateAccess != 0) {
      int access = stateAccess | Opcodes.ACC_TRANSIENT | Opcodes.ACC_SYNTHETIC;
      writer.visitField(access, Gate.STATE_FIELD, Gate.STATE_TYPE, null, null).visitEnd();
    }
    return writer.toByteArray();
  }

  private List<Method> hookable(String signature) {
    List<Method> found = new ArrayList<>();
    for (Method method : methods) {
      if (method.canBeHooked() && method.startsWith(signature)) {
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

  boolean hasFrames() {
    return majorVersion() >= Opcodes.V1_6;
  }

  private int majorVersion() {
    int offset = 6;
    return reader.readUnsignedShort(offset);
  }
}
