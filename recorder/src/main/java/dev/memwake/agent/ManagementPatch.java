package dev.memwake.agent;

import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.blackbox.BlackBox;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.jmx.MemwakeBean;
import dev.memwake.internal.process.MemoryLimit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Registers the MXBean once someone else has started the platform's MBean server. To start it here
 * would fix the log manager and the server's builder before the program has chosen them.
 */
final class ManagementPatch implements Weaver.Client {
  private static final String FACTORY = "java.lang.management.ManagementFactory";

  private ManagementPatch() {}

  static void publish(Installation installation, @Nullable BlackBox box, MemoryLimit limit) {
    ManagementPatch patch = new ManagementPatch();
    try {
      Class<?> factory = Class.forName(FACTORY);
      MemwakeBean bean = new MemwakeBean(installation.recorder(), box, limit);
      Weaver weaver = installation.weaver();
      weaver.plan(
          patch,
          FACTORY::equals,
          type ->
              type.after(
                  "getPlatformMBeanServer(", Gate.OPEN, call -> bean.registerWith(call.result())));
      weaver.retransform(List.of(factory));
      // An earlier agent, such as an exporter, may have started it.
      bean.registerWith(
          UnsafeAccess.lookup()
              .unreflectVarHandle(factory.getDeclaredField("platformMBeanServer"))
              .get());
    } catch (ReflectiveOperationException | LinkageError e) {
      patch.hookFailed(FACTORY, e);
    }
  }

  @Override
  public void hookFailed(String className, Throwable cause) {
    System.err.println(
        "memwake: jmx=on publishes nothing. It needs the module java.management (" + cause + ").");
  }
}
