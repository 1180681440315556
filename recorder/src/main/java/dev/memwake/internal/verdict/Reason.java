package dev.memwake.internal.verdict;

import static dev.memwake.format.State.GARBAGE;
import static dev.memwake.format.State.LEAKED;
import static dev.memwake.format.State.LIVE;
import static dev.memwake.format.State.PERMANENT;
import static dev.memwake.format.State.POOL;
import static dev.memwake.format.State.POSSIBLY_LEAKED;
import static dev.memwake.format.State.REACHABLE;

import dev.memwake.format.State;
import dev.memwake.internal.ledger.Fate;
import dev.memwake.internal.ledger.Origin;

/** Why a block has its state. Every verdict is one of these, and reports show its sentence. */
public enum Reason {
  REPORTED(LEAKED, "It was recorded as a leak while the program ran."),
  DROPPED(LEAKED, "Its owner was collected without a release."),
  LOST(LEAKED, "Two complete searches found nothing that holds it."),
  NEVER_RELEASED(LEAKED, "It was never released, and only the agent can look for a holder."),
  CLEANER_STUCK(LEAKED, "Its cleaner holds its own object, and so can never run."),
  PILED_UP(LEAKED, "Blocks from all through its site's life have piled up in its holder."),
  LEFT_IN_NUMBERS(LEAKED, "Its holder was left with many, and nothing shows that they are in use."),
  LEFT_BY_TEST(LEAKED, "A checked test left it behind."),

  RELEASE_UNSEEN(POSSIBLY_LEAKED, "It looks leaked, but its release may have gone unseen."),
  MAYBE_IN_VARIABLE(POSSIBLY_LEAKED, "No field holds it, but a running thread may have it."),
  STALLED(POSSIBLY_LEAKED, "Releases have stopped, and its holder has far more than it ever had."),
  SITE_UNKNOWN(
      POSSIBLY_LEAKED, "It may be part of a pile, but a library's hot line hides some callers."),
  NOT_CONFIRMED(POSSIBLY_LEAKED, "A search missed it, and no later one could confirm that."),
  NOT_SEARCHED(POSSIBLY_LEAKED, "It was not found, but some memory could not be searched."),
  CLEANERS_UNSEEN(POSSIBLY_LEAKED, "It looks leaked, but the search may have missed its cleaner."),

  NOT_JUDGED(LIVE, "It was not judged."),
  PILING_UP(LIVE, "Blocks are piling up in its holder, and the program is still running."),
  HELD(LIVE, "It is held, and the program is still running."),
  TURNING_OVER(LIVE, "Its holder turns blocks over: older ones were released."),
  TOO_FEW(LIVE, "Its holder has too few from this site for a pile."),
  IN_USE(LIVE, "A thread, a connection or a waiting task is using it."),
  IN_VARIABLE(LIVE, "A thread has it in a variable."),
  OWNER_UNPROVEN(LIVE, "No field holds it. Only a collection can tell whether it was dropped."),
  BEING_RELEASED(LIVE, "It was released during the verdict, or others in its holder were."),
  IN_NATIVE_MEMORY(LIVE, "Its address is in native memory."),
  C_MAY_HOLD(LIVE, "No field holds it, but C may, and the program is still running."),
  JUDGED_BY_RISE(LIVE, "It is a sample of native code's blocks, so only their rise is judged."),
  LIBRARYS_OWN(LIVE, "A library made it for itself, and holds it."),
  RELEASE_REFUSED(LIVE, "The program tried to release it, and that is a finding already."),
  CUT_OFF(LIVE, "It was in use when its event loop was stopped."),
  THREAD_RUNNING(LIVE, "The thread has not ended."),

  IN_FIELD(PERMANENT, "A field or a thread-local keeps it."),
  STATIC_TABLE(PERMANENT, "A static initializer made it."),
  SET_UP_OF_C(PERMANENT, "A C library holds it, or made it only once."),
  UNRELEASABLE(PERMANENT, "It cannot be released."),
  EXPECTED(PERMANENT, "Its test expects it to stay."),

  LIBRARY_CAPACITY(POOL, "A pool or the JDK holds it as capacity."),
  SPARE(POOL, "It has been reset, and waits for reuse."),
  STILL_USED(POOL, "Its holder stopped gaining such blocks, and they went on being used."),

  KNOWN_POOL(POOL, "Its holder is known or named as a pool, and nothing shows a pile."),

  REFERENCED(REACHABLE, "The GC will free it once the program lets go of it."),
  HAS_CLEANER(REACHABLE, "A cleaner will free it once the program lets go of it."),

  AWAITS_COLLECTION(GARBAGE, "Nothing refers to it, and it only waits for a collection."),
  AWAITS_CLEANER(GARBAGE, "Its owner is unreachable, and it only waits for its cleaner.");

  private final State state;
  private final String text;

  Reason(State state, String text) {
    this.state = state;
    this.text = text;
  }

  /** What the ledger alone can say of an origin's blocks. */
  public static Reason of(Origin origin) {
    Fate fate = origin.fate();
    if (fate == null) {
      return switch (origin.ownership()) {
        case PROGRAM, PROGRAM_OR_C, GC -> NOT_JUDGED;
        case NATIVE_CODE -> JUDGED_BY_RISE;
        case JVM -> THREAD_RUNNING;
        case LIBRARY -> LIBRARY_CAPACITY;
        case NOBODY -> UNRELEASABLE;
      };
    }
    return switch (fate) {
      case REPORTED_LEAK -> REPORTED;
      case EXPECTED_LEAK -> EXPECTED;
      case OWNER_COLLECTED -> AWAITS_CLEANER;
      case RELEASE_REFUSED -> RELEASE_REFUSED;
      case UNRELEASABLE -> UNRELEASABLE;
      case KEPT_BY_THREAD_LOCAL -> IN_FIELD;
      case CUT_OFF_BY_SHUTDOWN -> CUT_OFF;
    };
  }

  public State state() {
    return state;
  }

  public String text() {
    return text;
  }
}
