package handles;

/** zstd-jni with no other library, for its other versions. */
public final class ZstdAlone {
  public static void main(String[] args) throws Exception {
    Usage.run(args[0], new ZstdUsage());
  }
}
