package programs.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static programs.memory.Raw.UNSAFE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Does what each of its arguments says, in turn. */
public final class Job {
  public static void main(String[] steps) throws IOException, InterruptedException {
    for (String step : steps) {
      switch (step) {
        case "leak" -> UNSAFE.allocateMemory(48);
        case "echo" -> System.out.println(new String(System.in.readAllBytes(), UTF_8) + settings());
        case "ready" -> Files.createFile(Path.of("ready"));
        case "wait" -> Thread.sleep(300_000);
        case "halt" -> Runtime.getRuntime().halt(0);
        case "crash" -> UNSAFE.putLong(8, 1);
        default -> UNSAFE.freeMemory(UNSAFE.allocateMemory(8));
      }
    }
  }

  private static String settings() {
    return " " + System.getProperty("tool") + " " + System.getProperty("launcher");
  }
}
