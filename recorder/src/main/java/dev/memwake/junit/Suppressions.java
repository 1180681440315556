package dev.memwake.junit;

import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.Suppression;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** The lines of the run's suppression file. */
record Suppressions(List<Suppression> lines) {
  static final Suppressions NONE = new Suppressions(List.of());

  static Suppressions read(Path file) {
    try {
      return new Suppressions(Suppression.readAll(file));
    } catch (IllegalArgumentException e) {
      throw new ExtensionConfigurationException(String.valueOf(e.getMessage()), e);
    }
  }

  boolean hide(Fault fault) {
    Entry entry = fault.entry();
    Trace detected = fault.detected();
    HeldBy heldBy = fault.heldBy();
    return (entry != null
            && (hide(fault.kind(), entry.origin().stack())
                || hide(fault.kind(), entry.siteStack())))
        || (detected != null && hide(fault.kind(), detected.stack()))
        || (heldBy != null && hide(fault.kind(), heldBy.steps().stream()));
  }

  boolean hide(Kind kind, Stack stack) {
    return !lines.isEmpty() && hide(kind, stack.frames().stream().map(Stack::format));
  }

  private boolean hide(Kind kind, Stream<String> texts) {
    return texts.anyMatch(
        text -> lines.stream().anyMatch(line -> line.kind() == kind && line.matches(text)));
  }
}
