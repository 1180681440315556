package benchmarks;

import dev.memwake.testing.Product;
import dev.memwake.testing.Profiler;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The JVM flags of each contestant. */
record Flags(Path folder) {
  List<String> plain(String... more) {
    List<String> flags = new ArrayList<>(List.of("-Xms1g", "-Xmx1g", "-Djava.io.tmpdir=" + folder));
    flags.addAll(List.of("-Xlog:jfr+startup=off", "--enable-native-access=ALL-UNNAMED"));
    flags.add("-Dslf4j.internal.verbosity=ERROR");
    if (Runtime.version().feature() >= 23) {
      flags.add("--sun-misc-unsafe-memory-access=allow");
    }
    flags.addAll(List.of(more));
    return flags;
  }

  List<String> recording() {
    return plain(startRecording());
  }

  List<String> idleAgent() {
    return plain("-javaagent:" + Product.RECORDER);
  }

  List<String> agent(String options) {
    return plain("-javaagent:" + Product.RECORDER + "=" + options, startRecording());
  }

  /** As a service in production would have it. */
  List<String> production() {
    return plain(
        "-javaagent:" + Product.RECORDER + "=sample=512k,file=" + folder.resolve("service.jfr"));
  }

  List<String> profiler(String event) throws IOException {
    Path library = folder.resolve("libasyncProfiler.so");
    if (Files.notExists(library)) {
      String platform =
          System.getProperty("os.arch").equals("aarch64") ? "linux-arm64" : "linux-x64";
      try (FileSystem jar = FileSystems.newFileSystem(Profiler.JAR)) {
        Files.copy(jar.getPath(platform, "libasyncProfiler.so"), library);
      }
    }
    return plain(
        "-agentpath:" + library + "=start," + event + ",file=" + folder.resolve("profile.jfr"));
  }

  private String startRecording() {
    return "-XX:StartFlightRecording:filename=" + folder.resolve("run.jfr");
  }
}
