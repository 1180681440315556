package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.stack.Stack;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells which blocks share their holder with others from the same stack. */
final class Piles {
  /** This many from one line are a pile, whoever called it. */
  private static final int SURELY_A_PILE = 16;

  private final Group[] groupOf;

  /** The blocks that have one holder and one line. */
  private static final class Line {
    int withoutCallers;
    boolean hasPile;
  }

  /** Those of them that have one stack. */
  private static final class Group {
    final Stack stack;
    final Line line;
    int size;

    Group(Stack stack, Line line) {
      this.stack = stack;
      this.line = line;
    }
  }

  Piles(List<Entry> entries, Holder[] holders) {
    groupOf = new Group[holders.length];
    IdentityHashMap<Holder, Group> groupOfLast = new IdentityHashMap<>();
    Map<List<@Nullable Object>, Line> lines = new HashMap<>();
    Map<List<Object>, Group> groups = new HashMap<>();
    for (int index = 0; index < holders.length; index++) {
      // Entries come origin by origin, so most spare the hashing of a whole path.
      Stack stack = entries.get(index).origin().stack().withoutHeat();
      Group group = groupOfLast.get(holders[index]);
      if (group == null || group.stack != stack) {
        Line line =
            lines.computeIfAbsent(
                Arrays.asList(holders[index].pile(), stack.siteFrame()), key -> new Line());
        group = groups.computeIfAbsent(List.of(line, stack), key -> new Group(stack, line));
        groupOfLast.put(holders[index], group);
      }
      group.size++;
      if (stack.wasWalked()) {
        group.line.hasPile |= group.size > 1;
      } else {
        group.line.withoutCallers++;
      }
      groupOf[index] = group;
    }
  }

  /** A block whose callers were not taken goes with the pile that its line has there, if any. */
  boolean isOneOfSeveral(int index) {
    Group group = groupOf[index];
    return group.line.withoutCallers >= SURELY_A_PILE
        || (group.stack.wasWalked() ? group.size > 1 : group.line.hasPile);
  }
}
