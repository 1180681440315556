package dev.memwake.internal.jfr;

import dev.memwake.event.FrameEvent;
import dev.memwake.format.Frames;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.UnloadedClasses;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Puts stacks into words for events. Each chunk restates the stacks that it uses, and thousands of
 * them would fill it and so start the next. Past a budget, frames are therefore named by number.
 */
final class StackTexts {
  private static final long CHARACTERS_SPELLED_OUT = 1 << 20;

  private final long run;
  private final Map<StackTraceElement, Numbered> numbers = new ConcurrentHashMap<>();
  private final AtomicInteger lastNumber = new AtomicInteger();
  private final AtomicLong spelledOut = new AtomicLong();
  private final AtomicLong period = new AtomicLong();

  private static final class Numbered {
    final int number;
    volatile long announcedIn = -1;

    Numbered(int number) {
      this.number = number;
    }
  }

  StackTexts(long run) {
    this.run = run;
  }

  /** Starts a chunk or a census, which must not depend on events from before it. */
  void startAfresh() {
    period.incrementAndGet();
    spelledOut.set(0);
  }

  /** A stack that still has such a frame gets a new number for it. */
  void forget(UnloadedClasses gone) {
    numbers.keySet().removeIf(gone::contains);
  }

  String of(Stack stack) {
    boolean spell = spelledOut.get() < CHARACTERS_SPELLED_OUT;
    StringJoiner text = new StringJoiner("\n");
    for (StackTraceElement frame : stack.frames()) {
      text.add(spell ? Stack.format(frame) : "#" + numberOf(frame));
    }
    if (!stack.wasWalked()) {
      text.add(Frames.NOT_TAKEN);
    }
    spelledOut.addAndGet(text.length());
    return text.toString();
  }

  @Nullable String of(@Nullable Trace trace) {
    return trace == null ? null : of(trace.stack());
  }

  private int numberOf(StackTraceElement frame) {
    Numbered known =
        numbers.computeIfAbsent(frame, unused -> new Numbered(lastNumber.incrementAndGet()));
    long now = period.get();
    if (known.announcedIn != now) {
      known.announcedIn = now;
      FrameEvent event = new FrameEvent();
      event.run = run;
      event.frame = known.number;
      event.text = Stack.format(frame);
      event.commit();
    }
    return known.number;
  }
}
