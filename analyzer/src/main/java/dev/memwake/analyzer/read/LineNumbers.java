package dev.memwake.analyzer.read;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Turns a crash log's bytecode indexes into lines, by the class files on the JVM's class path. A
 * class that has changed since the log was written would give a wrong line, and so gives none.
 */
final class LineNumbers {
  private static final int LARGEST_CLASS = 16 << 20;
  private static final int INVOKEVIRTUAL = 182;
  private static final int INVOKEINTERFACE = 185;

  private final List<Path> classPath;
  private final long crashedAt;

  LineNumbers(List<Path> classPath, long crashedAt) {
    this.classPath = classPath;
    this.crashedAt = crashedAt;
  }

  /** A JVM writes its log in its working folder, unless it is told otherwise. */
  static LineNumbers of(Path log, String text) {
    String key = "java_class_path (initial): ";
    List<Path> entries =
        text.lines()
            .filter(line -> line.startsWith(key) && line.indexOf('\0') < 0)
            .limit(1)
            .flatMap(line -> Stream.of(line.substring(key.length()).split(File.pathSeparator, -1)))
            .map(entry -> log.toAbsolutePath().resolveSibling(entry))
            .toList();
    return new LineNumbers(entries, log.toFile().lastModified());
  }

  /**
   * Null if the line cannot be known. An agent may have moved a method's instructions, so an index
   * counts only if a call is there, and one of the method that the log has above it.
   *
   * @param method its name and descriptor
   * @param callee the name of the method that it was calling, if that is known
   */
  @Nullable Integer lineOf(
      String className, String method, int bytecodeIndex, @Nullable String callee) {
    String name = className.replace('.', '/') + ".class";
    try {
      for (Path entry : classPath) {
        Path file = Files.isDirectory(entry) ? entry.resolve("./" + name) : entry;
        byte[] bytes =
            Files.isRegularFile(file) ? read(file, file.equals(entry) ? name : null) : null;
        if (bytes != null) {
          return file.toFile().lastModified() > crashedAt
              ? null
              : lineIn(bytes, method, bytecodeIndex, callee);
        }
      }
      return null;
    } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException unreadable) {
      return null;
    }
  }

  private static byte @Nullable [] read(Path file, @Nullable String inJar) throws IOException {
    if (inJar == null) {
      try (InputStream in = Files.newInputStream(file)) {
        return in.readNBytes(LARGEST_CLASS);
      }
    }
    try (var jar = new ZipFile(file.toFile())) {
      ZipEntry entry = jar.getEntry(inJar);
      return entry == null ? null : jar.getInputStream(entry).readNBytes(LARGEST_CLASS);
    }
  }

  /** Follows chapter 4 of the JVM's specification. */
  private static @Nullable Integer lineIn(
      byte[] classFile, String method, int bytecodeIndex, @Nullable String callee)
      throws IOException {
    var in = new DataInputStream(new ByteArrayInputStream(classFile));
    in.skipNBytes(8);
    String[] texts = new String[in.readUnsignedShort()];
    int[] references = new int[texts.length];
    readConstants(in, texts, references);
    in.skipNBytes(6);
    in.skipNBytes(2L * in.readUnsignedShort());
    for (int fieldsThenMethods = 0; fieldsThenMethods < 2; fieldsThenMethods++) {
      for (int members = in.readUnsignedShort(); members > 0; members--) {
        in.skipNBytes(2);
        String member = texts[in.readUnsignedShort()] + texts[in.readUnsignedShort()];
        if (seekAttribute(in, texts, member.equals(method) ? "Code" : "")) {
          in.skipNBytes(4);
          var code = ByteBuffer.wrap(in.readNBytes(in.readInt()));
          in.skipNBytes(8L * in.readUnsignedShort());
          int opcode = Byte.toUnsignedInt(code.get(bytecodeIndex));
          if (opcode < INVOKEVIRTUAL || opcode > INVOKEINTERFACE) {
            return null;
          }
          int nameAndType = references[code.getChar(bytecodeIndex + 1)] & 0xffff;
          String called = texts[references[nameAndType] >>> 16];
          return (callee == null || callee.equals(called))
                  && seekAttribute(in, texts, "LineNumberTable")
              ? lineInTable(in, bytecodeIndex)
              : null;
        }
      }
    }
    return null;
  }

  /** A method and a name with a type each refer to two other constants. */
  private static void readConstants(DataInputStream in, String[] texts, int[] references)
      throws IOException {
    for (int index = 1; index < texts.length; index++) {
      switch (in.readUnsignedByte()) {
        case 1 -> texts[index] = in.readUTF();
        case 7, 8, 16, 19, 20 -> in.skipNBytes(2);
        case 15 -> in.skipNBytes(3);
        case 5, 6 -> {
          in.skipNBytes(8);
          index++;
        }
        default -> references[index] = in.readInt();
      }
    }
  }

  /** Stops inside the attribute of this name, or else after them all. */
  private static boolean seekAttribute(DataInputStream in, String[] texts, String name)
      throws IOException {
    for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
      boolean wanted = name.equals(texts[in.readUnsignedShort()]);
      int length = in.readInt();
      if (wanted) {
        return true;
      }
      in.skipNBytes(length);
    }
    return false;
  }

  private static @Nullable Integer lineInTable(DataInputStream in, int bytecodeIndex)
      throws IOException {
    Integer line = null;
    int nearest = -1;
    for (int rows = in.readUnsignedShort(); rows > 0; rows--) {
      int start = in.readUnsignedShort();
      int number = in.readUnsignedShort();
      if (start <= bytecodeIndex && start > nearest) {
        nearest = start;
        line = number;
      }
    }
    return line;
  }
}
