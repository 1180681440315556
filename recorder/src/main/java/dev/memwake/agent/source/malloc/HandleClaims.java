package dev.memwake.agent.source.malloc;

import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fate;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.stack.OwnCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Decides which stacks' live blocks lie under handles that another source tracks, so that a handle
 * that leaks is one finding, with a size. They do if the handles were made on the same line or by
 * the same library, and are enough to explain the calls that left those blocks.
 */
final class HandleClaims {
  /** A handle may take its memory in a few calls: as it is made, at its first use, as it grows. */
  private static final int CALLS_PER_HANDLE = 4;

  /** What handles have to do with a stack's blocks. */
  enum Claim {
    NONE,
    /** They lie under handles that do not know their size. */
    UNDER_HANDLES,
    /** They are part of a size that handles report themselves. */
    COUNTED
  }

  private final Map<Origin, Double> handles = new HashMap<>();
  private final Map<MallocStack, Claim> claims = new HashMap<>();
  private final Map<Origin, Double> bytesEach = new HashMap<>();

  /** Also gives the handles the sizes that it finds. */
  HandleClaims(
      Ledger ledger, Map<MallocStack, List<Allocation>> live, ToDoubleFunction<Allocation> weight) {
    for (Origin origin : ledger.origins().all()) {
      if (isOfHandles(origin) && origin.hasLiveEntries()) {
        double count = origin.liveEntries().stream().mapToDouble(Entry::weight).sum();
        handles.put(origin, Math.max(1, count));
      }
    }
    live.forEach((stack, blocks) -> claims.put(stack, claim(stack, blocks, weight)));
    bytesEach.forEach(Origin::measure);
  }

  Claim on(MallocStack stack) {
    return claims.getOrDefault(stack, Claim.NONE);
  }

  private Claim claim(
      MallocStack stack, List<Allocation> blocks, ToDoubleFunction<Allocation> weight) {
    String line = stack.stack.siteFrame();
    long calls = Allocation.callsOf(blocks);
    List<Origin> related =
        handles.keySet().stream().filter(origin -> isSameLibrary(origin, stack)).toList();
    List<Origin> owners =
        related.stream().filter(origin -> origin.stack().siteFrame().equals(line)).toList();
    if (!explain(owners, calls)) {
      // Sized ones are mostly buffers, which are many and explain nothing.
      owners = related.stream().filter(origin -> !origin.isSized()).toList();
      if (stack.stack.traits().initializer() || !explain(owners, calls)) {
        return Claim.NONE;
      }
    }
    double bytes =
        blocks.stream().mapToDouble(each -> weight.applyAsDouble(each) * each.size).sum();
    double share = bytes / countOf(owners);
    owners.forEach(origin -> bytesEach.merge(origin, share, Double::sum));
    return owners.stream().allMatch(Origin::isSized) ? Claim.COUNTED : Claim.UNDER_HANDLES;
  }

  /** A handle that is known to leak has its finding, however much lies under it. */
  private boolean explain(List<Origin> owners, long calls) {
    return calls <= CALLS_PER_HANDLE * countOf(owners)
        || owners.stream().anyMatch(origin -> origin.fate() == Fate.REPORTED_LEAK);
  }

  private double countOf(List<Origin> owners) {
    return owners.stream().mapToDouble(origin -> handles.getOrDefault(origin, 0.0)).sum();
  }

  /** The class of a handle may be the program's, so the frames that made it count too. */
  private static boolean isSameLibrary(Origin handle, MallocStack stack) {
    if (stack.entrance == null) {
      return false;
    }
    String library = OwnCode.rootOf(stack.entrance.getClassName());
    return Stream.concat(
            Stream.ofNullable(handle.blockType().className()),
            handle.stack().aboveSite().stream().limit(1).map(StackTraceElement::getClassName))
        .anyMatch(name -> OwnCode.rootOf(name).equals(library));
  }

  private static boolean isOfHandles(Origin origin) {
    String source = origin.blockType().source();
    return !origin.blockType().isRawMemory()
        && !origin.isSilent()
        && !source.equals(SourceNames.THREAD)
        && !source.equals(SourceNames.CLASS_LOADER);
  }
}
