package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Raw memory that is left to the GC in ways that work and ways that do not. */
public final class Cleaners {
  static final Cleaner CLEANER = Cleaner.create();
  static final List<Object> KEPT = new ArrayList<>();

  record State(long address) {}

  static final class Phantom extends PhantomReference<Object> {
    final long address;

    Phantom(Object owner, long address) {
      super(owner, new ReferenceQueue<>());
      this.address = address;
    }
  }

  public static void main(String[] args) {
    throughACleaner();
    throughAPhantomReference();
    throughAnArray();
    waitingInAQueue();
    slowCleaner();
    cleanerThatHoldsItsOwner();
    cleanerThatHoldsItsOwnerInAList();
    cleanerThatOnlyWarns();
    cleanerOfAnotherBlock();
  }

  static void throughACleaner() {
    State state = new State(UNSAFE.allocateMemory(1));
    CLEANER.register(keptOwner(), () -> UNSAFE.freeMemory(state.address()));
  }

  static void throughAPhantomReference() {
    KEPT.add(new Phantom(keptOwner(), UNSAFE.allocateMemory(2)));
  }

  static void throughAnArray() {
    long[] addresses = {UNSAFE.allocateMemory(6)};
    CLEANER.register(keptOwner(), () -> UNSAFE.freeMemory(addresses[0]));
  }

  static void waitingInAQueue() {
    KEPT.add(new Phantom(new Object(), UNSAFE.allocateMemory(7)));
  }

  static void slowCleaner() {
    long address = UNSAFE.allocateMemory(8);
    Runnable action =
        () -> {
          LockSupport.parkNanos(300_000_000);
          UNSAFE.freeMemory(address);
        };
    Cleaner.create().register(new Object(), action);
  }

  static void cleanerThatHoldsItsOwnerInAList() {
    long address = UNSAFE.allocateMemory(9);
    List<Object> listeners = new ArrayList<>(List.of(new Object()));
    CLEANER.register(listeners.get(0), () -> listeners.forEach(each -> UNSAFE.freeMemory(address)));
  }

  static void cleanerThatHoldsItsOwner() {
    State owner = new State(UNSAFE.allocateMemory(3));
    CLEANER.register(owner, () -> UNSAFE.freeMemory(owner.address()));
  }

  static void cleanerThatOnlyWarns() {
    long address = UNSAFE.allocateMemory(4);
    CLEANER.register(new Object(), () -> KEPT.add("not closed: " + address));
  }

  static void cleanerOfAnotherBlock() {
    UNSAFE.allocateMemory(5);
    CLEANER.register(keptOwner(), () -> UNSAFE.freeMemory(0));
  }

  private static Object keptOwner() {
    Object owner = new Object();
    KEPT.add(owner);
    return owner;
  }
}
