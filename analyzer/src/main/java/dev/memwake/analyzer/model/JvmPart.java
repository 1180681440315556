package dev.memwake.analyzer.model;

import dev.memwake.format.Frames;
import java.util.regex.Pattern;

/** What the JVM took some memory for, as the frames of its malloc show. */
public enum JvmPart {
  MONITORS(
      "object monitors",
      "ObjectMonitor|ObjectSynchronizer|LightweightSynchronizer|monitorenter",
      "It makes one for each lock that is contended, waited on or, from JDK 23 on, nested over"
          + " eight deep, and takes them back only now and then. Lock fewer objects in that way."),
  STRING_TABLE(
      "the string table",
      "StringTable|JVM_InternString|java\\.lang\\.String\\.intern",
      "Each distinct string that is interned has an entry until it is collected. Stop interning"
          + " values that are not bounded, such as keys that a JSON parser reads."),
  JNI_REFERENCES(
      "JNI references",
      "JNIHandle|jni_New\\w*Ref",
      "Native code must delete each global reference, and each local one that it makes in a loop"
          + " or on a thread of its own."),
  JNI_COPIES(
      "copies of arrays and strings for JNI",
      "jni_Get",
      "Native code must release each one that it gets."),
  SYMBOLS(
      "the symbol table",
      "Symbol(Table)?::",
      "It has the names in each class that was loaded or looked for. Bound the names that the"
          + " program makes up."),
  METHOD_HANDLES(
      "the tables of method handles",
      "ResolvedMethodTable|MethodHandles::|MHN_|DependencyContext",
      "Look each handle up once, and keep it."),
  THREADS(
      "the records of threads",
      "JVM_StartThread|attach_current_thread|JavaThread::JavaThread",
      "End threads, and detach each one that native code attaches."),
  AGENTS(
      "the data of a JVMTI agent",
      "Jvmti|jvmti_|VM_RedefineClasses",
      "Look at the profilers and agents in the process, and at how often they rewrite classes."),
  CLASSES(
      "the data of classes and their loaders",
      "ClassFileParser|ClassLoaderData|SystemDictionary|InstanceKlass|Dictionary::|jmethod",
      "Reuse classes and loaders, and let go of those that are done."),
  COMPILER(
      "the JIT compiler's arenas and records",
      "CompileBroker|Compile::|Compilation::|Phase[A-Z]|nmethod|ciEnv",
      "-XX:+PrintCompilation shows a compilation that never ends, and"
          + " -XX:CompileCommand=exclude leaves its method out."),
  COLLECTOR(
      "the garbage collector's tables",
      "^(G1|Z[A-Z]|Shenandoah|PS[A-Z]|StringDedup)|RemSet",
      "They follow the references between parts of the heap. Try another collector, or larger"
          + " regions."),
  OTHER("its internal tables", "(?!)", "The C++ frames say which.");

  private final String title;
  private final Pattern frames;
  private final String advice;

  JvmPart(String title, String frames, String advice) {
    this.title = title;
    this.frames = Pattern.compile(frames);
    this.advice = advice;
  }

  /** The newest frame that tells decides. Of Java's frames, only the newest can. */
  public static JvmPart of(Stack stack) {
    for (String frame : stack.whole()) {
      for (JvmPart part : values()) {
        if (part.frames.matcher(frame).find() && (isOfC(frame) || frame.startsWith("java."))) {
          return part;
        }
      }
      if (!isOfC(frame)) {
        break;
      }
    }
    return OTHER;
  }

  /**
   * Whether the JVM takes it back only now and then. Its floor may stay flat while each peak is
   * higher than the last, and the process keeps what the highest took.
   */
  public boolean isFreedInBatches() {
    return this == MONITORS || this == STRING_TABLE;
  }

  /** What the memory is, and what to do. */
  public String describe() {
    return "This is the JVM's own memory, for " + title + ". " + advice;
  }

  private static boolean isOfC(String frame) {
    return Frames.file(frame).contains(".so");
  }
}
