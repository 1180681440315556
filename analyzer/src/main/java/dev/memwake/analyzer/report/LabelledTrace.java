package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import java.util.ArrayList;
import java.util.List;

/** One of a variant's stacks, under the verb that the text and the page give it. */
record LabelledTrace(String verb, Trace trace) {
  /** Those that are worth showing, the latest first. */
  static List<LabelledTrace> of(Finding finding, Variant variant) {
    List<LabelledTrace> steps = new ArrayList<>();
    // Every variant of an out-of-memory finding has the stack of the one allocation that failed.
    if (variant.cause() != Cause.LIMIT || variant.equals(finding.first())) {
      steps.add(new LabelledTrace(variant.cause().verb(), variant.detected()));
    }
    // Damage that the free itself found has the same stack twice.
    if (variant.caughtInTheAct() || !variant.freed().equals(variant.detected())) {
      steps.add(new LabelledTrace(freedVerb(finding.kind()), variant.freed()));
    }
    steps.add(new LabelledTrace("last handled", variant.handled()));
    steps.add(new LabelledTrace("allocated", variant.allocated()));
    return steps.stream().filter(step -> step.trace().known()).toList();
  }

  private static String freedVerb(Kind kind) {
    return switch (kind) {
      case DOUBLE_FREE -> "first freed";
      case ZOMBIE_CALL -> "released";
      default -> "freed";
    };
  }
}
