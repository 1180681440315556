package dev.memwake.agent.weave;

import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;

/** Reads the names of the superclass and of the interfaces that a class file declares. */
public final class Supertypes {
  private Supertypes() {}

  public static List<String> in(byte[] classFile) {
    return in(new ClassReader(classFile));
  }

  static List<String> in(ClassReader reader) {
    return Stream.concat(
            Stream.ofNullable(reader.getSuperName()), Stream.of(reader.getInterfaces()))
        .map(name -> name.replace('/', '.'))
        .toList();
  }
}
