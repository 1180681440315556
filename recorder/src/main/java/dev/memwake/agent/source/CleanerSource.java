package dev.memwake.agent.source;

import dev.memwake.agent.source.CleanerSearch.Stage;
import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.FieldReader;
import dev.memwake.agent.track.Search;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Cue;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Standing;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/**
 * Notices raw memory that the program has left to a {@code Cleaner}, a phantom reference or an
 * automatic arena, even if no collection has freed any of it yet. It makes no blocks.
 */
final class CleanerSource implements Source {
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
  private static final int MOST_PAUSES = 50;

  @Override
  public String name() {
    return "cleaner";
  }

  @Override
  public void install(Channel channel) {
    CleanUps cleanUps = new CleanUps(channel);
    // A cue's test may run inside a class loader, where it could not load this class.
    FieldReader action = new FieldReader(channel, "action");
    channel.hook(
        "jdk.internal.ref.CleanerImpl$PhantomCleanableRef",
        type ->
            type.onReturn(
                "<init>(L",
                new Cue(
                    cleanable -> channel.isTracking() && hasProgramsAction(cleanable, action),
                    call -> cleanUps.add(call.self()))));
    channel.hook(
        "java.lang.ref.PhantomReference",
        type ->
            type.onReturn(
                "<init>(",
                new Cue(
                    reference -> channel.isTracking() && isPrograms(reference),
                    call -> cleanUps.add(call.self()))));
    channel.ledger().exit().afterCollection(cleanUps::leaveToTheGc);
    channel.recorder().link().ifPresent(link -> link.atRecordingEnd(cleanUps::markOrigins));
  }

  private static boolean hasProgramsAction(Object cleanable, FieldReader reader) {
    try {
      Object action = reader.of(cleanable);
      return isPrograms(action) || action.getClass().getName().startsWith(CleanerSearch.FOREIGN);
    } catch (Throwable unreadable) {
      return false;
    }
  }

  private static boolean isPrograms(Object object) {
    Class<?> type = object.getClass();
    return type.getClassLoader() != null && !type.getName().startsWith("dev.memwake.");
  }

  /** The program's phantom references, held weakly. They are searched only for a verdict. */
  private static final class CleanUps {
    private final Channel channel;
    private final Set<Reference<?>> references = ConcurrentHashMap.newKeySet();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

    CleanUps(Channel channel) {
      this.channel = channel;
    }

    void add(Object reference) {
      for (Object gone = collected.poll(); gone != null; gone = collected.poll()) {
        references.remove(gone);
      }
      references.add(new WeakReference<>(reference, collected));
    }

    void markOrigins() {
      if (channel.ledger().exit().hasBegun()) {
        return; // leaveToTheGc has marked them
      }
      forEachBlock(
          (block, stage) -> {
            if (stage != Stage.TAKEN) {
              block.origin().noteCleaner();
            }
          });
    }

    void leaveToTheGc() {
      List<Entry> taken = new ArrayList<>();
      BiConsumer<Entry, Stage> judge =
          (block, stage) -> {
            if (stage == Stage.TAKEN) {
              taken.add(block);
            } else {
              block.origin().noteCleaner();
              channel
                  .ledger()
                  .move(block, stage == Stage.QUEUED ? Standing.GARBAGE : Standing.COLLECTED);
            }
          };
      if (forEachBlock(judge)) {
        for (int pause = 0;
            pause < MOST_PAUSES && taken.stream().anyMatch(Entry::isLive);
            pause++) {
          LockSupport.parkNanos(PAUSE);
        }
      }
    }

    /** Returns whether it searched to the end. */
    private boolean forEachBlock(BiConsumer<Entry, Stage> action) {
      return !references.isEmpty()
          && channel.ledger().origins().all().stream()
              .anyMatch(origin -> origin.mayBeLeftToACleaner() && origin.hasLiveEntries())
          && Search.runApart(
              channel,
              () -> {
                CleanerSearch search = new CleanerSearch(channel);
                for (Reference<?> known : references) {
                  if (known.get() instanceof Reference<?> reference) {
                    Stage stage = search.stageOf(reference);
                    search.blocksKeptBy(reference).forEach(block -> action.accept(block, stage));
                  }
                }
              });
    }
  }
}
