package programs.harm;

import static programs.memory.Raw.UNSAFE;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.Inflater;
import programs.memory.Raw;

/** Correct programs whose stacks are too many to keep, or have no room left. */
public final class PoorStacks {
  private static int roundsLeft;

  private PoorStacks() {}

  /** Its close() is legal a second time, and calls a method that would not be by itself. */
  public static final class Sink extends OutputStream {
    @Override
    public void write(int value) {}

    public void finish() {}

    @Override
    public void close() {
      finish();
    }

    public boolean isOpen() {
      finish();
      return false;
    }
  }

  public static void main(String[] args) {
    if (args[0].equals("many")) {
      afterManyStacks();
    } else {
      atTheEndOfTheStack();
    }
    System.out.println("done");
  }

  private static void afterManyStacks() {
    for (int path = 0; path < 1 << 12; path++) {
      branch(path, 12);
    }
    // Each fills the limit on direct memory, so each needs the one before it to have been freed.
    for (int i = 0; i < 3; i++) {
      ByteBuffer.allocateDirect(3 << 20);
    }
    UNSAFE.invokeCleaner(ByteBuffer.allocateDirect(8));
    Sink sink = new Sink();
    sink.close();
    Raw.require(!sink.isOpen(), "it is closed");
  }

  private static void branch(int path, int depth) {
    if (depth == 0) {
      UNSAFE.freeMemory(UNSAFE.allocateMemory(8));
    } else if (path % 2 == 0) {
      branch(path / 2, depth - 1);
    } else {
      // On a line of its own, so that each path has another stack.
      branch(path >> 1, depth - 1);
    }
  }

  /** The recorder sees its first blocks with next to no stack left, and then with ever more. */
  private static void atTheEndOfTheStack() {
    // The JDK loads classes of its own for a first call, which no tracked block is needed for.
    UNSAFE.freeMemory(UNSAFE.allocateMemory(0));
    Raw.require(Inflater.class.getClassLoader() == null, "it is loaded");
    roundsLeft = 800;
    descend();
  }

  private static void descend() {
    try {
      descend();
    } catch (StackOverflowError expected) {
      // Each frame tries again on the way up.
    }
    if (roundsLeft > 0) {
      long[] blocks = {UNSAFE.allocateMemory(8), UNSAFE.allocateMemory(8)};
      new Inflater().end();
      UNSAFE.freeMemory(blocks[0]);
      UNSAFE.freeMemory(blocks[1]);
      roundsLeft--;
    }
  }
}
