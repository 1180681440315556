package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import java.util.ArrayList;
import java.util.List;

/** One of a variant's stacks, under the verb that the text and the page give it. */
record Step(String verb, Trace trace) {
  /** Those that are worth showing, the latest first. */
  static List<Step> of(Finding finding, Variant variant) {
    List<Step> steps = new ArrayList<>();
    // Every holder at a shortage has the stack of the one allocation that failed.
    if (variant.cause() != Cause.LIMIT || variant.equals(finding.first())) {
      steps.add(new Step(variant.cause().verb(), variant.detected()));
    }
    // Damage that the free itself found has the same stack twice.
    if (variant.caughtInTheAct() || !variant.freed().equals(variant.detected())) {
      steps.add(new Step(freedVerb(finding.kind()), variant.freed()));
    }
    steps.add(new Step("last handled", variant.handled()));
    steps.add(new Step("allocated", variant.allocated()));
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
