package dev.memwake.internal.verdict;

import dev.memwake.format.State;
import dev.memwake.internal.ledger.Ownership;

/** The one rule that turns a block's ownership and holder into its state. */
final class Judge {
  /**
   * All that a verdict depends on.
   *
   * @param ended whether the program or the test is over, so that what is left will stay
   * @param several whether other blocks from the same stack have the same holder
   * @param handedOut whether the program's own code was given the block, and not only a library
   * @param initializer whether a static initializer made it
   * @param spare whether its source can tell that it waits for reuse
   * @param mayBeGone whether its release, or a caller that still holds it, may have gone unseen
   */
  record Facts(
      Ownership ownership,
      Holder.Place place,
      boolean ended,
      boolean several,
      boolean handedOut,
      boolean initializer,
      boolean spare,
      boolean mayBeGone) {}

  private Judge() {}

  static State judge(Facts facts) {
    return switch (facts.ownership()) {
      case JVM, LIBRARY, NOBODY -> facts.ownership().unjudged();
      case GC -> leftToTheGc(facts);
      case PROGRAM, PROGRAM_OR_C -> {
        State state = leftToTheProgram(facts);
        yield state == State.LEAKED && facts.mayBeGone() ? State.POSSIBLY_LEAKED : state;
      }
    };
  }

  private static State leftToTheGc(Facts facts) {
    return switch (facts.place()) {
      case UNKNOWN -> State.LIVE;
      case NOWHERE -> State.GARBAGE;
      case STACK -> facts.ended() ? State.REACHABLE : State.LIVE;
      default -> State.REACHABLE;
    };
  }

  private static State leftToTheProgram(Facts facts) {
    return switch (facts.place()) {
      case UNKNOWN, STACK, IN_USE -> State.LIVE;
      case NOWHERE, STUCK_CLEANER -> State.LEAKED;
      case CLEANER -> State.REACHABLE;
      case DUE_CLEANER -> State.GARBAGE;
      case POOL -> State.POOL;
      case FIELD -> facts.spare() ? State.POOL : State.PERMANENT;
      case TEST, OWN_COLLECTION -> piledUp(facts);
      case CHAIN -> facts.several() ? piledUp(facts) : State.PERMANENT;
      case LIBRARY_COLLECTION ->
          facts.spare() || (facts.several() && facts.handedOut()) ? piledUp(facts) : State.LIVE;
    };
  }

  /** What a class built as it was initialized is a table, however many blocks that has. */
  private static State piledUp(Facts facts) {
    if (facts.spare()) {
      return State.POOL;
    }
    if (facts.initializer()) {
      return State.PERMANENT;
    }
    return facts.ended() ? State.LEAKED : State.LIVE;
  }
}
