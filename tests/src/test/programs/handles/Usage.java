package handles;

/** A library as a buggy program uses it, and as a correct one does. */
interface Usage {
  void buggy() throws Exception;

  void clean() throws Exception;

  static void run(String mode, Usage... libraries) throws Exception {
    for (Usage library : libraries) {
      if (mode.equals("buggy")) {
        library.buggy();
      } else {
        library.clean();
      }
    }
  }

  /** Lets the collector find what has been dropped, while its parent is still open. */
  static void collect() throws InterruptedException {
    for (int i = 0; i < 2; i++) {
      System.gc();
      Thread.sleep(50);
    }
  }
}
