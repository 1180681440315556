package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.GuardedAllocations;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Nature;
import java.util.Objects;

/** Confined, shared, automatic and global arenas, on JDK 22 and later. */
final class ArenaSource implements Source {
  @Override
  public String name() {
    return "arena";
  }

  @Override
  public void install(Channel channel) {
    if (Runtime.version().feature() >= 22) {
      channel.hook(
          "jdk.internal.foreign.ArenaImpl",
          type -> {
            hook(channel, type, "allocate(JJ)");
            hook(channel, type, "allocateNoInit(JJ)");
          });
    }
  }

  /** The owner is the scope: while a segment is in use, so is its scope, but not its arena. */
  private void hook(Channel channel, Target type, String method) {
    GuardedAllocations allocations = channel.allocations();
    type.before(
        method,
        call -> {
          if (channel.isTracking()) {
            Object scope = Segments.scopeOfArena(call.self());
            Nature nature = Nature.memory(name(), Segments.standingIn(scope));
            allocations.expect(channel, nature, call.longArgument(0));
          }
        });
    type.after(
        method,
        call -> {
          Object segment = Objects.requireNonNull(call.result());
          allocations.deliver(channel, Segments.addressOf(segment), Segments.scopeOf(segment));
        });
    type.onThrow(method, call -> allocations.cancel(channel));
  }
}
