package programs.reports;

/** One call into C makes a table that it keeps, and loses a block many C frames down. */
public final class Codec {
  /** The native method, for a test to compile. */
  public static final String C_SOURCE =
      """
      static void *table;
      void make_table(void) { table = malloc(4096); }
      void grab_scratch(void) { memset(malloc(5000), 1, 5000); }
      void descend(int depth) { if (depth) descend(depth - 1); else grab_scratch(); }
      void Java_programs_reports_Codec_encode(void *env, void *type) {
        if (!table) make_table();
        descend(10);
      }
      """;

  private Codec() {}

  public static void main(String[] arguments) {
    System.load(arguments[0]);
    for (int i = 0; i < 100; i++) {
      convert();
    }
  }

  private static void convert() {
    encode();
  }

  private static native void encode();
}
