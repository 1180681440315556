package dev.memwake.internal.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.State;
import dev.memwake.internal.ledger.Ownership;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgeTest {
  @ParameterizedTest(name = "{0} at {1}, {2}: {3} at the end and {4} before")
  @CsvSource({
    "PROGRAM, NOWHERE, '', LEAKED, LEAKED",
    "PROGRAM, NOWHERE, initializer, LEAKED, LEAKED",
    "PROGRAM_OR_C, NOWHERE, mayBeGone, POSSIBLY_LEAKED, POSSIBLY_LEAKED",
    "PROGRAM, UNKNOWN, '', LIVE, LIVE",
    "PROGRAM, STACK, several, LIVE, LIVE",
    "PROGRAM, IN_USE, several handedOut, LIVE, LIVE",
    "PROGRAM, FIELD, several, PERMANENT, PERMANENT",
    "PROGRAM, TEST, '', LEAKED, LIVE",
    "PROGRAM, OWN_COLLECTION, '', LEAKED, LIVE",
    "PROGRAM, OWN_COLLECTION, initializer, PERMANENT, PERMANENT",
    "PROGRAM, OWN_COLLECTION, spare, POOL, POOL",
    "PROGRAM, CHAIN, '', PERMANENT, PERMANENT",
    "PROGRAM, CHAIN, several, LEAKED, LIVE",
    "PROGRAM, LIBRARY_COLLECTION, several, LIVE, LIVE",
    "PROGRAM, LIBRARY_COLLECTION, handedOut, LIVE, LIVE",
    "PROGRAM, LIBRARY_COLLECTION, several handedOut, LEAKED, LIVE",
    "PROGRAM, POOL, several handedOut, POOL, POOL",
    "PROGRAM, CLEANER, '', REACHABLE, REACHABLE",
    "PROGRAM, DUE_CLEANER, '', GARBAGE, GARBAGE",
    "PROGRAM, STUCK_CLEANER, '', LEAKED, LEAKED",
    "GC, OWN_COLLECTION, several, REACHABLE, REACHABLE",
    "GC, NOWHERE, '', GARBAGE, GARBAGE",
    "GC, STACK, '', REACHABLE, LIVE",
    "GC, UNKNOWN, '', LIVE, LIVE",
    "LIBRARY, NOWHERE, '', POOL, POOL",
    "NOBODY, NOWHERE, '', PERMANENT, PERMANENT"
  })
  void ownershipAndHolderGiveTheState(
      Ownership ownership, Holder.Place place, String facts, State atTheEnd, State before) {
    assertThat(Judge.judge(facts(ownership, place, true, facts))).isEqualTo(atTheEnd);
    assertThat(Judge.judge(facts(ownership, place, false, facts))).isEqualTo(before);
  }

  private static Judge.Facts facts(
      Ownership ownership, Holder.Place place, boolean ended, String facts) {
    return new Judge.Facts(
        ownership,
        place,
        ended,
        facts.contains("several"),
        facts.contains("handedOut"),
        facts.contains("initializer"),
        facts.contains("spare"),
        facts.contains("mayBeGone"));
  }
}
