package dev.memwake.internal.ledger;

import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Units;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Puts faults into words, for events and for the errors that the library throws. */
public final class FaultText {
  private static final int STACKS_SHOWN = 10;

  private FaultText() {}

  /** Describes leaked blocks, with one stack for each group that was allocated alike. */
  public static String leaks(List<? extends Entry> entries, Cause cause) {
    return leaks(entries, cause.phrase());
  }

  /** Describes a finding of leaked blocks, which were all allocated alike. */
  public static String leaks(Finding finding, String phrase) {
    Finding.Totals totals = finding.totals();
    Entry first = Objects.requireNonNull(finding.first().entry());
    return "leak: "
        + amount(totals.blocks(), totals.bytes())
        + " "
        + phrase
        + lifeOf(first, finding.first().heldBy());
  }

  public static String leaks(List<? extends Entry> entries, String phrase) {
    Map<Origin, List<Entry>> groups = new LinkedHashMap<>();
    for (Entry entry : entries) {
      groups.computeIfAbsent(entry.origin(), origin -> new ArrayList<>()).add(entry);
    }
    StringBuilder text = new StringBuilder("leak: " + amount(entries) + " " + phrase);
    for (List<Entry> group : groups.values().stream().limit(STACKS_SHOWN).toList()) {
      if (groups.size() > 1) {
        text.append("\n  ").append(amount(group)).append(':');
      }
      text.append(lifeOf(group.get(0), null));
    }
    if (groups.size() > STACKS_SHOWN) {
      text.append("\n  and blocks from ")
          .append(Units.count(groups.size() - STACKS_SHOWN, "more stack"));
    }
    return text.toString();
  }

  static String lifeOf(Entry entry, @Nullable HeldBy heldBy) {
    StringBuilder text = new StringBuilder();
    Trace handled = entry.handled();
    if (handled != null) {
      text.append(handled.describe("last handled"));
    }
    text.append(entry.allocated().describe("allocated"));
    String history = entry.history();
    if (history != null) {
      text.append("\n  history\n").append(history.indent(4).stripTrailing());
    }
    if (heldBy != null) {
      heldBy.lines().forEach(line -> text.append("\n  ").append(line));
    }
    return text.toString();
  }

  static String headline(Fault fault) {
    Entry entry = fault.entry();
    Evidence evidence = fault.evidence();
    String phrase = fault.cause().phrase();
    if (evidence instanceof Evidence.Shortage shortage) {
      return shortage.message();
    }
    if (evidence instanceof Evidence.Call call) {
      return call.method() + "() called on released " + call.instance();
    }
    if (evidence instanceof Evidence.Pointer pointer && fault.cause() != Cause.NOT_OWNED) {
      return entry == null
          ? "address " + Units.address(pointer.address()) + " was " + phrase
          : "offset "
              + (pointer.address() - entry.address())
              + " of "
              + name(entry)
              + " was freed, not its start";
    }
    if (entry == null) {
      return phrase;
    }
    if (evidence instanceof Evidence.Access access) {
      return badBytes(fault, entry, access.offset(), access.length());
    }
    if (evidence instanceof Evidence.Damage damage) {
      return badBytes(fault, entry, damage.offset(), damage.length());
    }
    return name(entry) + " was " + phrase;
  }

  private static String badBytes(Fault fault, Entry entry, long offset, long length) {
    String place = fault.kind().place(offset, entry.size(), name(entry));
    return Units.count(length, "byte") + " " + fault.cause().phrase() + " " + place;
  }

  private static String name(Entry entry) {
    String type = entry.origin().blockType().className();
    if (entry.size() == Entry.UNKNOWN_SIZE) {
      return type == null ? "a block" : "an instance of " + type;
    }
    return Units.block(entry.size(), type);
  }

  private static String amount(List<? extends Entry> entries) {
    boolean sized = entries.stream().noneMatch(entry -> entry.size() == Entry.UNKNOWN_SIZE);
    return amount(
        entries.size(), sized ? entries.stream().mapToLong(Entry::size).sum() : Entry.UNKNOWN_SIZE);
  }

  private static String amount(long blocks, long bytes) {
    return Units.count(blocks, "block")
        + (bytes == Entry.UNKNOWN_SIZE ? "" : " (" + Units.count(bytes, "byte") + ")");
  }
}
