package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.UnsafeCode;
import java.util.function.LongBinaryOperator;

/** Reads and writes through {@code sun.misc.Unsafe}, so that a bad one is caught at its line. */
final class UnsafeAccessSource implements Source {
  @Override
  public String name() {
    return "unsafe-access";
  }

  @Override
  public void install(Channel channel) {
    if (channel.recorder().settings().sample() > 0) {
      return;
    }
    channel.hook("sun.misc.Unsafe", UnsafeCode::hookAccess);
    AccessChecks checks = new AccessChecks(channel);
    LongBinaryOperator read = checks::read;
    LongBinaryOperator write = checks::write;
    channel.watchArming(
        () -> {
          channel.bridge().onRead(channel.isTracking() ? read : null);
          channel.bridge().onWrite(channel.isTracking() ? write : null);
        });
  }
}
