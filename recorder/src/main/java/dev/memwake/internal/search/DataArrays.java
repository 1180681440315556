package dev.memwake.internal.search;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks for addresses in primitive arrays, such as that of a heap {@code ByteBuffer}. */
final class DataArrays {
  private static final VarHandle LONG_IN_BYTES =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A shorter array is quicker to read again than to remember. */
  private static final int SHORT = 256;

  private static final int LONG = 1 << 16;
  private static final int HEAP_PER_LONG_ARRAY = 48;

  private final SearchTargets targets;
  private final HeapRoom room;

  // Both are exact. Two arrays that shared a mark of Visited's could hold different addresses.
  private final @Nullable Object[] recent = new Object[1 << 12];
  private final Set<Object> longOnes = Collections.newSetFromMap(new IdentityHashMap<>());

  DataArrays(SearchTargets targets, HeapRoom room) {
    this.targets = targets;
    this.room = room;
  }

  void scan(Object array, ReferencePath path, int holder) {
    if (!targets.missesAddresses() || !isNew(array)) {
      return;
    }
    if (array instanceof long[] words) {
      for (long word : words) {
        int index = targets.at(word);
        if (index >= 0) {
          targets.found(index, path, holder);
        }
      }
    } else if (array instanceof int[] halves) {
      for (int at = 1; at < halves.length; at++) {
        long word = (long) halves[at] << Integer.SIZE | Integer.toUnsignedLong(halves[at - 1]);
        note(word, path, holder);
        note(Long.rotateLeft(word, Integer.SIZE), path, holder);
      }
    } else if (array instanceof byte[] bytes) {
      for (int at = 0; at <= bytes.length - Long.BYTES; at++) {
        long word = (long) LONG_IN_BYTES.get(bytes, at);
        note(word, path, holder);
        note(Long.reverseBytes(word), path, holder);
      }
    }
  }

  /** A buffer may only have carried the address, so a field that has it too makes a better path. */
  private void note(long word, ReferencePath path, int holder) {
    int index = targets.untaggedAt(word);
    if (index >= 0) {
      targets.foundForNow(index, path, holder);
    }
  }

  private boolean isNew(Object array) {
    int length = Array.getLength(array);
    if (length < SHORT) {
      return true;
    }
    if (length >= LONG) {
      room.take(longOnes.contains(array) ? 0 : HEAP_PER_LONG_ARRAY);
      return longOnes.add(array);
    }
    int slot = System.identityHashCode(array) & (recent.length - 1);
    boolean isNew = recent[slot] != array;
    recent[slot] = array;
    return isNew;
  }
}
