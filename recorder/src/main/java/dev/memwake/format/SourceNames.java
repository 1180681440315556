package dev.memwake.format;

/** The sources whose blocks the recorder and the analyzer both treat in a way of their own. */
public final class SourceNames {
  public static final String THREAD = "thread";
  public static final String CLASS_LOADER = "class-loader";
  public static final String GENERATED_CLASS = "generated-class";
  public static final String MALLOC = "malloc";

  /** What the JVM mallocs for itself. */
  public static final String JVM = "jvm";

  public static final String MAPPING = "mapping";
  public static final String MMAP = "mmap";
  public static final String NETTY = "netty";

  private SourceNames() {}

  /** Whether the profiler sees its blocks. */
  public static boolean isProfiled(String source) {
    return source.equals(MALLOC) || source.equals(JVM);
  }

  /** Whether its blocks last until a class loader is collected. */
  public static boolean endsWithALoader(String source) {
    return source.equals(CLASS_LOADER) || source.equals(GENERATED_CLASS);
  }

  /** False if its blocks lie in files, in metaspace, or inside the blocks of another source. */
  public static boolean takesNativeMemory(String source) {
    return switch (source) {
      case MAPPING, NETTY, "arrow", GENERATED_CLASS -> false;
      default -> true;
    };
  }
}
