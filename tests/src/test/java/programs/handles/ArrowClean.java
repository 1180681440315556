package programs.handles;

import org.apache.arrow.memory.AllocationReservation;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;

public final class ArrowClean {
  public static void main(String[] args) throws Exception {
    try (BufferAllocator root = new RootAllocator();
        BufferAllocator child = root.newChildAllocator("child", 0, 1 << 20)) {
      root.buffer(0);
      root.getEmpty().close();
      root.buffer(20 << 20).close();
      try (ArrowBuf rounded = root.buffer(1000)) {
        rounded.setLong(rounded.capacity() - Long.BYTES, 1);
        rounded.slice(8, 8).getLong(0);
      }
      try (ArrowBuf moved = transfer(root.buffer(64), child)) {
        Collector.collect();
        moved.setInt(0, 1);
      }
      try (ArrowBuf owned = child.buffer(64);
          ArrowBuf borrowed = owned.getReferenceManager().retain(owned, root)) {
        borrowed.getInt(0);
      }
      try (AllocationReservation reservation = child.newReservation()) {
        reservation.add(100);
        reservation.allocateBuffer().close();
      }
      try {
        child.buffer(2 << 20);
      } catch (OutOfMemoryException expected) {
        System.out.println("over the limit");
      }
    }
  }

  static ArrowBuf transfer(ArrowBuf buffer, BufferAllocator target) {
    try (buffer) {
      return buffer.getReferenceManager().transferOwnership(buffer, target).getTransferredBuffer();
    }
  }
}
