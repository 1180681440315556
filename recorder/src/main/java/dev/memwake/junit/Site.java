package dev.memwake.junit;

import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Trace;
import org.jspecify.annotations.Nullable;

/**
 * What the faults of one bug have in common, whichever tests met them.
 *
 * @param type the class of the blocks, or null for raw memory
 * @param frame the line that the analyzer would call their site
 */
record Site(Kind kind, String source, @Nullable String type, String frame) {
  static Site of(Fault fault) {
    Entry entry = fault.entry();
    if (entry == null) {
      Trace detected = fault.detected();
      String frame = detected == null ? "unknown" : detected.stack().siteFrame();
      return new Site(fault.kind(), "allocator", null, frame);
    }
    BlockType type = entry.origin().blockType();
    return new Site(fault.kind(), type.source(), type.className(), entry.siteStack().siteFrame());
  }

  String method() {
    return Frames.method(frame);
  }

  /** Such as {@code " of java.util.zip.Inflater"}, to follow a number of blocks. */
  String ofType() {
    return type == null ? "" : " of " + type;
  }
}
