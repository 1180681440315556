package dev.memwake.agent.source.malloc;

import java.io.IOException;

/** A {@code profiler.Malloc} or {@code profiler.Free}. One object serves for many in turn. */
final class MallocEvent {
  private static final int MALLOC = 120;
  private static final int FREE = 121;

  /** As {@link System#nanoTime} gives it. */
  long time;

  long threadId;
  long stackId;
  long address;

  /** Zero for a free. */
  long size;

  /** Where the next event begins in the file. */
  long end;

  /** Reads the event at a position. Of any other kind it reads only the end, and returns false. */
  boolean read(PagedFile in, long position) throws IOException {
    in.seek(position);
    end = position + in.readVarLong();
    int type = in.readByte();
    if (type != MALLOC && type != FREE) {
      return false;
    }
    time = in.readVarLong();
    threadId = in.readVarLong();
    stackId = in.readVarLong();
    address = in.readVarLong();
    size = type == MALLOC ? in.readVarLong() : 0;
    return in.position() == end;
  }
}
