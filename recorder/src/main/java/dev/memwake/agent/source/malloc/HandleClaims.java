package dev.memwake.agent.source.malloc;

import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Fate;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.stack.OwnCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which stacks' live blocks lie under handles that another source tracks, so that a handle
 * that leaks is one finding, with a size. They do if the handles were made on the same line or by
 * the same library, and are enough to explain the calls that left those blocks.
 */
final class HandleClaims {
  /** A handle may take its memory in a few calls: as it is made, at its first use, as it grows. */
  private static final int CALLS_PER_HANDLE = 4;

  private static final String ANY_LINE = "";

  /** What handles have to do with a stack's blocks. */
  enum Claim {
    NONE,
    /** They lie under handles that do not know their size. */
    UNDER_HANDLES,
    /** They are part of a size that handles report themselves. */
    COUNTED
  }

  /** The live handles that one library made at one line, or at any. */
  private static final class Handles {
    final List<Origin> origins = new ArrayList<>();
    double count;
    double claimedBytes;
    boolean allSized = true;
    boolean anyLeaked;

    void add(Origin origin) {
      origins.add(origin);
      count += Math.max(1, origin.liveBlocks());
      allSized &= origin.isSized();
      anyLeaked |= origin.fate() == Fate.REPORTED_LEAK;
    }

    /** A handle that is known to leak has its finding, however much lies under it. */
    boolean explain(long calls) {
      return anyLeaked || calls <= CALLS_PER_HANDLE * count;
    }
  }

  private final Map<List<String>, Handles> byLibraryAndLine = new HashMap<>();
  private final Map<MallocStack, Claim> claims = new HashMap<>();

  HandleClaims(Ledger ledger, Map<MallocStack, List<Allocation>> live) {
    for (Origin origin : ledger.origins().all()) {
      if (isOfHandles(origin) && origin.hasLiveEntries()) {
        librariesOf(origin).forEach(library -> index(library, origin));
      }
    }
    live.forEach((stack, blocks) -> claims.put(stack, claim(stack, blocks)));
  }

  /** Gives the handles the sizes that it found. They hold only if it saw all their mallocs. */
  void measureHandles() {
    Map<Origin, Double> bytesEach = new HashMap<>();
    for (Handles handles : byLibraryAndLine.values()) {
      if (handles.claimedBytes > 0) {
        double share = handles.claimedBytes / handles.count;
        handles.origins.forEach(origin -> bytesEach.merge(origin, share, Double::sum));
      }
    }
    bytesEach.forEach(Origin::measure);
  }

  Claim on(MallocStack stack) {
    return claims.getOrDefault(stack, Claim.NONE);
  }

  private void index(String library, Origin origin) {
    // Sized ones are mostly buffers, which are many and explain nothing on other lines.
    String line = origin.stack().siteFrame();
    for (String at : origin.isSized() ? List.of(line) : List.of(line, ANY_LINE)) {
      byLibraryAndLine.computeIfAbsent(List.of(library, at), unused -> new Handles()).add(origin);
    }
  }

  private Claim claim(MallocStack stack, List<Allocation> blocks) {
    String caller = stack.callingClass();
    if (caller == null) {
      return Claim.NONE;
    }
    String library = OwnCode.rootOf(caller);
    long calls = Allocation.callsOf(blocks);
    Handles owners = explaining(calls, library, stack.stack().siteFrame());
    if (owners == null && !stack.stack().traits().initializer()) {
      owners = explaining(calls, library, ANY_LINE);
    }
    if (owners == null) {
      return Claim.NONE;
    }
    owners.claimedBytes += blocks.stream().mapToDouble(Allocation::weightedBytes).sum();
    return owners.allSized ? Claim.COUNTED : Claim.UNDER_HANDLES;
  }

  private @Nullable Handles explaining(long calls, String library, String line) {
    Handles handles = byLibraryAndLine.get(List.of(library, line));
    return handles != null && handles.explain(calls) ? handles : null;
  }

  /** The class of a handle may be the program's, so the frame that made it counts too. */
  private static Stream<String> librariesOf(Origin handle) {
    return Stream.concat(
            Stream.ofNullable(handle.blockType().className()),
            handle.stack().aboveSite().stream().limit(1).map(StackTraceElement::getClassName))
        .map(OwnCode::rootOf)
        .distinct();
  }

  private static boolean isOfHandles(Origin origin) {
    String source = origin.blockType().source();
    return !origin.blockType().isRawMemory()
        && !origin.isSilent()
        && !source.equals(SourceNames.THREAD)
        && !SourceNames.endsWithALoader(source);
  }
}
