package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Advice;

/** C's {@code malloc}, {@code calloc}, {@code realloc} and {@code free}, called through FFM. */
final class DowncallSource implements Source {
  @Override
  public String name() {
    return "malloc";
  }

  @Override
  public void install(Channel channel) {
    if (Runtime.version().feature() >= 22) {
      channel.hook(
          "jdk.internal.foreign.abi.AbstractLinker",
          type -> type.after("downcallHandle(", linking(channel)));
    }
  }

  /** By name, since it is compiled for a newer JDK than this class. */
  private static Advice linking(Channel channel) {
    try {
      return Class.forName(DowncallSource.class.getPackageName() + ".DowncallLinking")
          .asSubclass(Advice.class)
          .getDeclaredConstructor(Channel.class)
          .newInstance(channel);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("memwake.jar is incomplete", e);
    }
  }
}
