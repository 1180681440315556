package handles;

/** The other libraries, in one JVM. */
public final class Engines {
  public static void main(String[] args) throws Exception {
    Usage.run(
        args[0],
        new OnnxUsage(),
        new JavaCppUsage(),
        new OpenSslUsage(),
        new ForStUsage(),
        new StbUsage());
  }
}
