package dev.memwake.internal.jfr;

import static dev.memwake.event.MemwakeEvent.UNKNOWN;

import dev.memwake.event.FaultFields;
import dev.memwake.event.OriginFields;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Sighting;

/** Fills in the fields that events share with the census rows that restate them. */
final class Descriptions {
  private Descriptions() {}

  static void origin(OriginFields event, Origin origin, String thread) {
    event.origin = origin.id();
    event.site = origin.stack().site();
    event.source = origin.nature().source();
    event.type = origin.nature().type();
    event.state = origin.state();
    event.collected = origin.mayAwaitCollection();
    event.estimated = origin.isEstimated();
    event.test = origin.test();
    event.allocatedBy = thread;
    event.allocatedAt = origin.stack().text();
  }

  static void fault(FaultFields event, Fault fault, Finding finding, Finding.Totals totals) {
    event.finding = finding.id();
    event.kind = fault.kind().label();
    event.cause = fault.cause().label();
    event.message = fault.message();
    event.blocks = totals.blocks();
    event.bytes = totals.bytes();
    event.occurrences = totals.occurrences();
    Sighting detected = fault.detected();
    if (detected != null) {
      event.detectedSite = detected.stack().site();
      event.detectedBy = detected.thread();
    }
    Sighting released = fault.released();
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
  }

  static void stacks(FaultFields event, Fault fault) {
    Sighting detected = fault.detected();
    event.detectedAt = detected == null ? null : detected.stack().text();
    Entry entry = fault.entry();
    if (entry != null) {
      Sighting released = fault.released();
      event.allocatedAt = entry.origin().stack().text();
      event.freedAt = released == null ? null : released.stack().text();
      event.history = entry.history();
    }
  }

  private static void block(FaultFields event, Entry entry) {
    Origin origin = entry.origin();
    event.site = origin.stack().site();
    event.source = origin.nature().source();
    event.type = origin.nature().type();
    event.estimated = origin.isEstimated();
    event.test = origin.test();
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
    } else if (evidence instanceof Evidence.Call call) {
      event.method = call.method();
      event.instance = call.instance();
    }
  }
}
