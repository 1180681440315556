package dev.memwake.analyzer.attach;

import dev.memwake.analyzer.model.Refusal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses a process that cannot be attached to. An attach begins with SIGQUIT, which ends any
 * process that is not a JVM ready for it, and JDK 17 sends that unasked.
 */
final class Preflight {
  static final String LIST = "analyzer --pid lists the JVMs.";

  private static final int OLDEST_JDK = 17;
  private static final Pattern RELEASE = Pattern.compile("JAVA_VERSION=\"([\\d.]+)");
  private static final Pattern ATTACH_FLAG = Pattern.compile("-XX:([+-])DisableAttachMechanism");

  private Preflight() {}

  static void requireLinux() {
    if (!Files.exists(LinuxProcess.PROC.resolve("self/status"))) {
      throw new Refusal("--pid needs Linux. Start the program with -javaagent:memwake.jar.");
    }
  }

  static void check(LinuxProcess target, String ownUser) {
    String name = "Process " + target.pid();
    if (!target.isAlive() || !target.status("Tgid").contains(Long.toString(target.pid()))) {
      throw new Refusal("There is no process " + target.pid() + ". " + LIST);
    }
    if (!target.userId().equals(ownUser)) {
      throw new Refusal(
          name
              + " is another user's. Run the analyzer as that user: sudo -u '#"
              + target.userId()
              + "'.");
    }
    if (target.text("maps").isEmpty()) {
      throw new Refusal(
          name + " cannot be inspected. Run the analyzer with its group and its privileges.");
    }
    String jvm = target.library("libjvm.so").orElse(null);
    if (jvm == null || target.text("maps").contains("/libj9vm")) {
      throw new Refusal(name + " is not a HotSpot JVM. " + LIST);
    }
    versionOf(target, jvm).ifPresent(version -> checkVersion(target, version));
    if (target.isStopped()) {
      throw new Refusal(name + " is stopped. Continue it with kill -CONT " + target.pid() + ".");
    }
    if (!Files.exists(socketOf(target))) {
      checkListens(target);
    }
  }

  /** The version is such as {@code 1.8.0} or {@code 21}. */
  static void checkVersion(LinuxProcess target, String version) {
    String feature = version.replaceFirst("^1\\.", "").replaceFirst("\\D.*", "");
    if (feature.matches("\\d{1,2}") && Integer.parseInt(feature) < OLDEST_JDK) {
      throw new Refusal(
          "Process " + target.pid() + " runs on JDK " + feature + ". Run it on 17 or later.");
    }
  }

  /** It exists once the JVM listens, and then an attach needs no signal. */
  static Path socketOf(LinuxProcess target) {
    return target.reach("/tmp").resolve(".java_pid" + target.innerPid());
  }

  static Refusal disabled(LinuxProcess target) {
    return new Refusal(
        "Process "
            + target.pid()
            + " has attaching disabled. Restart it without"
            + " -XX:+DisableAttachMechanism, or with -javaagent:memwake.jar.");
  }

  private static void checkListens(LinuxProcess target) {
    // The last flag counts, and those on the command line come after JAVA_TOOL_OPTIONS.
    if (ATTACH_FLAG
        .matcher(target.text("environ") + target.text("cmdline"))
        .results()
        .reduce((earlier, later) -> later)
        .filter(flag -> flag.group(1).equals("+"))
        .isPresent()) {
      throw disabled(target);
    }
    if (!target.catchesQuit() || !target.hasThread("Signal Dispatch")) {
      throw new Refusal(
          "Process "
              + target.pid()
              + " does not listen for an attach. If it is still starting,"
              + " try again. Otherwise restart it without -Xrs, or with -javaagent:memwake.jar.");
    }
  }

  /** From the file {@code release}, which lies a few folders above the JVM's library. */
  private static Optional<String> versionOf(LinuxProcess target, String jvm) {
    for (Path above = Path.of(jvm).getParent(); above != null; above = above.getParent()) {
      Matcher version = RELEASE.matcher(target.text("root" + above + "/release"));
      if (version.find()) {
        return Optional.of(version.group(1));
      }
    }
    return Optional.empty();
  }
}
