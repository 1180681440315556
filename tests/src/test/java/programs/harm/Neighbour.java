package programs.harm;

import static programs.memory.Raw.UNSAFE;

import java.io.IOException;

/** Loses one block, and runs the command that it is given while it is itself still running. */
public final class Neighbour {
  private Neighbour() {}

  public static void main(String[] command) throws IOException, InterruptedException {
    if (command.length == 0) {
      loseInTheSecond();
    } else {
      loseInTheFirst();
      new ProcessBuilder(command).inheritIO().start().waitFor();
    }
    System.out.println("done");
  }

  private static void loseInTheFirst() {
    UNSAFE.allocateMemory(11);
  }

  private static void loseInTheSecond() {
    UNSAFE.allocateMemory(22);
  }
}
