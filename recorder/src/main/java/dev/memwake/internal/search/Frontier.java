package dev.memwake.internal.search;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The objects that a walk has yet to look into. They leave oldest first, which gives short paths.
 * While there are many they leave newest first, which keeps their number from growing.
 */
final class Frontier {
  static final int MANY = 1 << 15;

  private static final int HEAP_PER_SLOT = 20;

  private final HeapRoom room;
  private @Nullable Object[] objects = {};
  private @Nullable ReferencePath[] paths = {};
  private int[] holders = {};
  private int head;
  private int size;
  private int taken;

  Frontier(HeapRoom room) {
    this.room = room;
  }

  int size() {
    return size;
  }

  void add(Object object, ReferencePath path, int holder) {
    if (size == objects.length) {
      grow();
    }
    int slot = (head + size++) & (objects.length - 1);
    objects[slot] = object;
    holders[slot] = holder;
    // A store costs the collector's barrier, and neighbours mostly share their path.
    if (paths[slot] != path) {
      paths[slot] = path;
    }
  }

  /** Removes the next object. Its {@link #path} and {@link #holder} last until the next add. */
  Object take() {
    int mask = objects.length - 1;
    if (size-- > MANY) {
      taken = (head + size) & mask;
    } else {
      taken = head;
      head = (head + 1) & mask;
    }
    return Objects.requireNonNull(objects[taken]);
  }

  ReferencePath path() {
    return Objects.requireNonNull(paths[taken]);
  }

  int holder() {
    return holders[taken];
  }

  long heapTaken() {
    return (long) objects.length * HEAP_PER_SLOT;
  }

  /** Doubles the ring. The slots before its head move up behind the old end. */
  private void grow() {
    int length = objects.length;
    int larger = Math.max(16, Math.multiplyExact(length, 2));
    long before = heapTaken();
    room.take((long) larger * HEAP_PER_SLOT);
    objects = Arrays.copyOf(objects, larger);
    paths = Arrays.copyOf(paths, larger);
    holders = Arrays.copyOf(holders, larger);
    for (Object lane : new Object[] {objects, paths, holders}) {
      System.arraycopy(lane, 0, lane, length, head);
    }
    room.giveBack(before);
  }
}
