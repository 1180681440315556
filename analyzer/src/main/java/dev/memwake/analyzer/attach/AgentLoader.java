package dev.memwake.analyzer.attach;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.format.AttachFolder;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Loads the agent into a JVM through {@code jdk.attach}. */
final class AgentLoader {
  private static final long PATIENCE_SECONDS = 30;

  private AgentLoader() {}

  /** The recorder's jar, which the analyzer has on its class path. */
  static Path jar() {
    try {
      return Path.of(
          AttachFolder.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Both paths are as the target sees them. */
  static void load(LinuxProcess target, String jar, String folder) throws InterruptedException {
    // The JDK waits for an answer with no limit, and a JVM in trouble may give none.
    FutureTask<@Nullable Void> loading = new FutureTask<>(() -> loadNow(target, jar, folder), null);
    Thread thread = new Thread(loading, "attach");
    thread.setDaemon(true);
    SocketLink link = new SocketLink(target);
    try (link) {
      thread.start();
      loading.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw silent(target);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : new IllegalStateException(e);
    }
  }

  static Refusal silent(LinuxProcess target) {
    return new Refusal(
        "Process "
            + target.pid()
            + " does not answer. It may be in a long collection, or have"
            + " attaching disabled. Try again, or restart it with -javaagent:memwake.jar.");
  }

  private static void loadNow(LinuxProcess target, String jar, String folder) {
    try {
      VirtualMachine jvm = VirtualMachine.attach(Long.toString(target.pid()));
      try {
        String version = jvm.getSystemProperties().getProperty("java.specification.version", "");
        Preflight.checkVersion(target, version);
        jvm.loadAgent(jar, folder);
      } finally {
        jvm.detach();
      }
    } catch (AttachNotSupportedException e) {
      throw String.valueOf(e.getMessage()).contains("does not support the attach")
          ? Preflight.disabled(target)
          : silent(target);
    } catch (AgentLoadException | AgentInitializationException | IOException e) {
      throw refused(target, String.valueOf(e.getMessage()));
    }
  }

  private static Refusal refused(LinuxProcess target, String cause) {
    String name = "Process " + target.pid();
    return new Refusal(
        cause.contains("EnableDynamicAgentLoading")
            ? name
                + " forbids agents that come late. Restart it with"
                + " -XX:+EnableDynamicAgentLoading, or with -javaagent:memwake.jar."
            : name
                + " did not load the agent ("
                + cause.strip()
                + "). Its standard error may say"
                + " why. It needs the module java.instrument.");
  }
}
