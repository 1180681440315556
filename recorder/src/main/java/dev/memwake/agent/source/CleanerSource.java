package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.FieldReader;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Cue;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Standing;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Notices raw memory that the program has left to a {@code Cleaner}, a phantom reference or an
 * automatic arena, even if no collection has freed any of it yet. It makes no blocks.
 */
final class CleanerSource implements Source {
  @Override
  public String name() {
    return "cleaner";
  }

  @Override
  public void install(Channel channel) {
    Pending pending = new Pending(channel);
    // A cue's test may run inside a class loader, where it could not load this class.
    FieldReader action = new FieldReader(channel, "action");
    channel.hook(
        "jdk.internal.ref.CleanerImpl$PhantomCleanableRef",
        type ->
            type.onReturn(
                "<init>(L",
                new Cue(
                    cleanable -> channel.isTracking() && hasProgramsAction(cleanable, action),
                    call -> pending.add(call.self()))));
    channel.hook(
        "java.lang.ref.PhantomReference",
        type ->
            type.onReturn(
                "<init>(",
                new Cue(
                    reference -> channel.isTracking() && isPrograms(reference),
                    call -> pending.add(call.self()))));
    channel
        .ledger()
        .afterLastCollection(() -> pending.forEachBlock(block -> leaveToGc(channel, block)));
    channel
        .recorder()
        .link()
        .ifPresent(
            link ->
                link.atRecordingEnd(
                    () -> pending.forEachBlock(block -> block.origin().noteCleaner())));
  }

  private static void leaveToGc(Channel channel, Entry block) {
    block.origin().noteCleaner();
    channel.ledger().move(block, Standing.COLLECTED);
  }

  private static boolean hasProgramsAction(Object cleanable, FieldReader reader) {
    try {
      Object action = reader.of(cleanable);
      return isPrograms(action) || action.getClass().getName().startsWith("jdk.internal.foreign.");
    } catch (Throwable unreadable) {
      return false;
    }
  }

  private static boolean isPrograms(Object object) {
    Class<?> type = object.getClass();
    return type.getClassLoader() != null && !type.getName().startsWith("dev.memwake.");
  }

  /** The program's phantom references, held weakly. They are searched only for a verdict. */
  private static final class Pending {
    private final Channel channel;
    private final Set<Reference<?>> references = ConcurrentHashMap.newKeySet();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

    Pending(Channel channel) {
      this.channel = channel;
    }

    void add(Object reference) {
      for (Object gone = collected.poll(); gone != null; gone = collected.poll()) {
        references.remove(gone);
      }
      references.add(new WeakReference<>(reference, collected));
    }

    void forEachBlock(Consumer<Entry> action) {
      if (references.isEmpty()) {
        return;
      }
      try {
        CleanerSearch search = new CleanerSearch(channel);
        for (Reference<?> known : references) {
          if (known.get() instanceof Reference<?> reference) {
            search.blocksKeptBy(reference).forEach(action);
          }
        }
      } catch (Throwable failure) {
        channel.contain(failure);
      }
    }
  }
}
