package programs.harm;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.zip.Inflater;

/** An agent that puts two of the JDK's classes back as they were, once Memwake has hooked them. */
public final class Unweaver implements ClassFileTransformer {
  private static final Set<String> CLASSES =
      Set.of("java/util/zip/Inflater", "sun/nio/ch/FileChannelImpl$Unmapper");

  private final Map<String, byte[]> originals = new HashMap<>();

  public static void premain(String argument, Instrumentation instrumentation) throws Exception {
    Unweaver unweaver = new Unweaver();
    for (String name : CLASSES) {
      unweaver.originals.put(
          name, Object.class.getResourceAsStream("/" + name + ".class").readAllBytes());
    }
    // A source is tested only in a program that may have used it.
    Class.forName("java.nio.channels.FileChannel$MapMode");
    instrumentation.addTransformer(unweaver, true);
    instrumentation.retransformClasses(
        Inflater.class, Class.forName("sun.nio.ch.FileChannelImpl$Unmapper"));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    return originals.get(name);
  }
}
