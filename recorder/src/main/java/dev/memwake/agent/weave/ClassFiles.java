package dev.memwake.agent.weave;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Reads facts from a class file, with no class loaded for it. */
public final class ClassFiles {
  private static final int TEXT_CONSTANT = 1;

  private static final int METHOD_CONSTANT = 10;
  private static final int INTERFACE_METHOD_CONSTANT = 11;

  private ClassFiles() {}

  /** The file of a class that is loaded already, if its loader can still give that. */
  public static byte @Nullable [] find(Class<?> type) {
    try {
      URL url = type.getResource("/" + type.getName().replace('.', '/') + ".class");
      if (url == null) {
        return null;
      }
      URLConnection connection = url.openConnection();
      // The JDK's cache would keep each jar open for ever.
      connection.setUseCaches(false);
      try (InputStream file = connection.getInputStream()) {
        return file.readAllBytes();
      }
    } catch (IOException | RuntimeException | LinkageError closedLoader) {
      return null;
    }
  }

  /** The names of the superclass and of the interfaces that it declares. */
  public static List<String> supertypesIn(byte[] classFile) {
    return supertypesIn(new ClassReader(classFile));
  }

  /** The constant pool by index, with null for each constant that is no text. */
  public static @Nullable String[] textsIn(byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    @Nullable String[] texts = new String[reader.getItemCount()];
    for (int index = 1; index < texts.length; index++) {
      int at = reader.getItem(index);
      if (at != 0 && reader.readByte(at - 1) == TEXT_CONSTANT) {
        try {
          texts[index] =
              new DataInputStream(new ByteArrayInputStream(classFile, at, classFile.length - at))
                  .readUTF();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return texts;
  }

  /** Gives each field's name and descriptor. It skips the methods unread. */
  public static void readFields(byte[] classFile, BiConsumer<String, String> fields) {
    ClassReader reader = new ClassReader(classFile);
    char[] buffer = new char[reader.getMaxStringLength()];
    forEachMember(
        reader,
        fieldsAt(reader),
        at -> fields.accept(reader.readUTF8(at + 2, buffer), reader.readUTF8(at + 4, buffer)));
  }

  /** The signatures of the methods that have more than so many bytes of code. */
  static Set<String> methodsLongerThan(int length, byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    Set<String> signatures = new HashSet<>();
    char[] buffer = new char[reader.getMaxStringLength()];
    forEachMember(
        reader,
        forEachMember(reader, fieldsAt(reader), field -> {}),
        method -> {
          int at = method + 8;
          for (int left = reader.readUnsignedShort(method + 6); left > 0; left--) {
            if (reader.readUTF8(at, buffer).equals("Code") && reader.readInt(at + 10) > length) {
              signatures.add(
                  reader.readUTF8(method + 2, buffer) + reader.readUTF8(method + 4, buffer));
            }
            at += 6 + reader.readInt(at + 2);
          }
        });
    return signatures;
  }

  private static int fieldsAt(ClassReader reader) {
    return reader.header + 8 + 2 * reader.readUnsignedShort(reader.header + 6);
  }

  /** Gives the offset of each field or method in a table, and returns that of the table's end. */
  private static int forEachMember(ClassReader reader, int table, IntConsumer member) {
    int at = table + 2;
    for (int members = reader.readUnsignedShort(table); members > 0; members--) {
      member.accept(at);
      int attributes = reader.readUnsignedShort(at + 6);
      at += 8;
      for (; attributes > 0; attributes--) {
        at += 6 + reader.readInt(at + 2);
      }
    }
    return at;
  }

  static String nameIn(byte[] classFile) {
    return new ClassReader(classFile).getClassName();
  }

  static boolean namesMethod(ClassReader reader, BiPredicate<String, String> wanted) {
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int index = 1; index < reader.getItemCount(); index++) {
      int at = reader.getItem(index);
      int kind = at == 0 ? 0 : reader.readByte(at - 1);
      if (kind == METHOD_CONSTANT || kind == INTERFACE_METHOD_CONSTANT) {
        String name = reader.readUTF8(reader.getItem(reader.readUnsignedShort(at + 2)), buffer);
        if (wanted.test(reader.readClass(at, buffer).replace('/', '.'), name)) {
          return true;
        }
      }
    }
    return false;
  }

  static List<String> supertypesIn(ClassReader reader) {
    return Stream.concat(
            Stream.ofNullable(reader.getSuperName()), Stream.of(reader.getInterfaces()))
        .map(name -> name.replace('/', '.'))
        .toList();
  }

  static Map<String, @Nullable Object> fieldsClearedBy(ClassReader reader, String signature) {
    Map<String, @Nullable Object> cleared = new HashMap<>();
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String generic, String[] exceptions) {
            return (name + descriptor).startsWith(signature) ? new Clearing(cleared) : null;
          }
        },
        ClassReader.SKIP_DEBUG);
    return cleared;
  }

  /** Looks for a store that comes straight after its constant. */
  private static final class Clearing extends MethodVisitor {
    private final Map<String, @Nullable Object> cleared;
    private boolean afterConstant;
    private @Nullable Object constant;

    Clearing(Map<String, @Nullable Object> cleared) {
      super(Opcodes.ASM9);
      this.cleared = cleared;
    }

    @Override
    public void visitInsn(int opcode) {
      afterConstant = opcode >= Opcodes.ACONST_NULL && opcode <= Opcodes.LCONST_0;
      if (opcode == Opcodes.LCONST_0) {
        constant = 0L;
      } else {
        constant = opcode == Opcodes.ACONST_NULL ? null : (Object) (opcode - Opcodes.ICONST_0);
      }
    }

    @Override
    public void visitLdcInsn(Object value) {
      afterConstant = value instanceof Long;
      constant = value;
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
      afterConstant = false;
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean face) {
      afterConstant = false;
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      if (opcode == Opcodes.PUTFIELD && afterConstant) {
        cleared.put(name, descriptor.equals("Z") ? (Object) Objects.equals(constant, 1) : constant);
      }
      afterConstant = false;
    }
  }
}
