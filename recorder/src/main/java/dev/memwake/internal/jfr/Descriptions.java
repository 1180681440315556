package dev.memwake.internal.jfr;

import static dev.memwake.event.MemwakeEvent.UNKNOWN;

import dev.memwake.event.FaultFields;
import dev.memwake.event.OriginFields;
import dev.memwake.format.HeldBy;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.verdict.Reason;
import org.jspecify.annotations.Nullable;

/** Fills in the fields that events share with the census rows that restate them. */
final class Descriptions {
  private Descriptions() {}

  static void origin(OriginFields event, Origin origin, StackTexts stacks) {
    event.origin = origin.id();
    event.site = origin.stack().site();
    event.source = origin.blockType().source();
    event.type = origin.blockType().className();
    event.state = Reason.of(origin).state().label();
    event.collected = origin.blockType().ownership() == Ownership.GC;
    event.estimated = origin.isEstimated();
    event.hot = origin.defersEvents();
    event.test = origin.testName();
    event.allocatedBy = origin.lastThread();
    event.allocatedAt = stacks.of(origin.stack());
  }

  static void fault(FaultFields event, Fault fault, Finding finding, Finding.Totals totals) {
    event.finding = finding.id();
    event.kind = fault.kind().label();
    event.cause = fault.cause().label();
    event.message = fault.message();
    event.blocks = totals.blocks();
    event.bytes = totals.bytes();
    event.occurrences = totals.occurrences();
    Trace detected = fault.detected();
    if (detected != null) {
      event.detectedSite = detected.stack().site();
      event.detectedBy = detected.thread();
    }
    Trace released = fault.released();
    if (released != null) {
      event.freedSite = released.stack().site();
      event.freedBy = released.thread();
    }
    Entry entry = fault.entry();
    if (entry == null) {
      event.site = detected == null ? "unknown" : detected.stack().site();
      event.source = "allocator";
      event.size = UNKNOWN;
    } else {
      block(event, entry);
    }
    evidence(event, fault.evidence(), entry == null);
    event.heldBy = textOf(fault.heldBy());
  }

  static @Nullable String textOf(@Nullable HeldBy heldBy) {
    return heldBy == null ? null : heldBy.text();
  }

  static void stacks(FaultFields event, Fault fault, StackTexts stacks) {
    event.detectedAt = stacks.of(fault.detected());
    Entry entry = fault.entry();
    if (entry != null) {
      event.allocatedAt = stacks.of(entry.origin().stack());
      event.freedAt = stacks.of(fault.released());
      event.handledAt = stacks.of(entry.handled());
      event.history = entry.history();
      event.historyId = entry.historyId();
    }
  }

  private static void block(FaultFields event, Entry entry) {
    Origin origin = entry.origin();
    Trace handled = entry.handled();
    if (handled != null) {
      event.handledSite = handled.stack().site();
      event.handledBy = handled.thread();
    }
    event.site = entry.siteStack().site();
    event.allocatedSite = origin.stack().site();
    event.source = origin.blockType().source();
    event.type = origin.blockType().className();
    event.estimated = origin.isEstimated();
    event.test = origin.testName();
    event.block = entry.id();
    event.address = entry.address();
    event.size = entry.size();
    event.allocatedBy = entry.allocated().thread();
  }

  private static void evidence(FaultFields event, Evidence evidence, boolean blockless) {
    event.offset = UNKNOWN;
    event.length = UNKNOWN;
    event.memoryOffset = UNKNOWN;
    if (evidence instanceof Evidence.Access access) {
      event.offset = access.offset();
      event.length = access.length();
    } else if (evidence instanceof Evidence.Damage damage) {
      event.offset = damage.offset();
      event.length = damage.length();
      event.memoryOffset = damage.memoryOffset();
      event.memory = damage.memory();
    } else if (evidence instanceof Evidence.Pointer pointer) {
      if (blockless) {
        event.address = pointer.address();
      } else {
        event.offset = pointer.address() - event.address;
      }
    } else if (evidence instanceof Evidence.Shortage shortage) {
      event.site = shortage.site();
      event.source = shortage.source();
    } else if (evidence instanceof Evidence.Call call) {
      event.method = call.method();
      event.instance = call.instance();
    }
  }
}
