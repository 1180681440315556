package dev.memwake.agent;

import dev.memwake.agent.weave.ClassFiles;
import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a class file is the one that a class was loaded from, by the JVM's own copy of its
 * constant pool. That has every field's name and descriptor, so a file that matches omits no field.
 */
final class LoadedConstants {
  private final MethodHandle poolOf;
  private final MethodHandle size;
  private final MethodHandle textAt;

  LoadedConstants(MethodHandles.Lookup lookup) throws ReflectiveOperationException {
    Class<?> pool = Class.forName("jdk.internal.reflect.ConstantPool");
    this.poolOf = lookup.findVirtual(Class.class, "getConstantPool", MethodType.methodType(pool));
    this.size = lookup.findVirtual(pool, "getSize", MethodType.methodType(int.class));
    this.textAt =
        lookup.findVirtual(pool, "getUTF8At", MethodType.methodType(String.class, int.class));
  }

  boolean areThoseOf(Class<?> type, byte[] classFile) {
    @Nullable String[] texts = ClassFiles.textsIn(classFile);
    try {
      Object pool = poolOf.invoke(type);
      boolean same = (int) size.invoke(pool) == texts.length;
      for (int index = 0; same && index < texts.length; index++) {
        String text = texts[index];
        same = text == null || text.equals((String) textAt.invoke(pool, index));
      }
      return same;
    } catch (IllegalArgumentException notATextThere) {
      return false;
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }
}
