package dev.memwake.junit;

import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.SuppressionList;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The project's suppression file, and those of the analyzer that is running the build. */
record Suppressions(SuppressionList list) {
  static Suppressions of(ExtensionContext root) {
    String ofAnalyzer = System.getProperty(SuppressionList.OF_ANALYZER, "");
    List<Path> files =
        Stream.concat(
                root.getConfigurationParameter("memwake.suppressions").stream(),
                Stream.of(ofAnalyzer.split(File.pathSeparator)))
            .filter(file -> !file.isBlank())
            .map(file -> Path.of(file.strip()))
            .toList();
    try {
      return new Suppressions(SuppressionList.read(files));
    } catch (IllegalArgumentException e) {
      throw new ExtensionConfigurationException(String.valueOf(e.getMessage()), e);
    }
  }

  boolean hide(Fault fault) {
    Entry entry = fault.entry();
    Trace detected = fault.detected();
    HeldBy heldBy = fault.heldBy();
    List<Stack> stacks = new ArrayList<>();
    if (entry != null) {
      stacks.addAll(List.of(entry.origin().stack(), entry.siteStack()));
    }
    if (detected != null) {
      stacks.add(detected.stack());
    }
    Stream<String> frames =
        Stream.concat(
            stacks.stream().flatMap(Suppressions::framesOf),
            heldBy == null ? Stream.empty() : heldBy.steps().stream());
    Site site = Site.of(fault);
    return list.firstMatch(fault.kind(), site.source(), site.method(), frames).isPresent();
  }

  /** Whether its blocks need no search, since they may leak whoever holds them. */
  boolean hideLeaksOf(Origin origin) {
    Stack stack = origin.stack();
    return list.firstMatch(Kind.LEAK, origin.blockType().source(), stack.site(), framesOf(stack))
        .isPresent();
  }

  private static Stream<String> framesOf(Stack stack) {
    return stack.frames().stream().map(Stack::format);
  }
}
