package dev.memwake.junit;

import static org.assertj.core.api.Assertions.assertThat;

class AllowancesIT {
  @OnEveryJupiter
  void thePeakIsLimited(Jupiter jupiter) {
    Results results = jupiter.results();
    results.assertPassed("Allowances/staysAtItsPeak", "Allowances/hasItsOwnPeak");
    results
        .assertFailed("Allowances/passesItsPeak")
        .contains("101 native bytes were live at once, over the limit of 100", "passesItsPeak(");
    results.assertFailed("Allowances/passesItsPeakInGarbage").contains("120 native bytes");
  }

  @OnEveryJupiter
  void anExpectedLeakHidesNoOther(Jupiter jupiter) {
    jupiter.results().assertLeaked("Allowances/leaksBesideWhatIsExpected", 9);
  }

  @OnEveryJupiter
  void misuseMayBeDeclaredByItsSite(Jupiter jupiter) {
    assertThat(jupiter.results().failuresIn("Allowances/Deliberate"))
        .containsExactly("/undeclared");
  }

  @OnEveryJupiter
  void onlyTheTestsThatAskAreChecked(Jupiter jupiter) {
    Results results = jupiter.results();
    results.assertPassed(
        "Allowances",
        "Allowances/optsOut",
        "Allowances/OneMethod",
        "Allowances/OneMethod/unchecked");
    results.assertLeaked("Allowances/OneMethod/checked", 1);
    results.assertLeaked("Allowances/Detected/leaks", 1);
  }

  @OnEveryJupiter
  void aSuppressionHidesWhatItNames(Jupiter jupiter) {
    jupiter.results().assertPassed("Allowances/Suppressed/known");
    jupiter.results().assertLeaked("Allowances/Suppressed/unknown", 1);
  }

  @OnEveryJupiter
  void aBadSuppressionIsRefusedWithItsLine(Jupiter jupiter) {
    jupiter
        .results()
        .assertFailed("Allowances/Idle")
        .contains("bad.txt, line 2: \"leek:fillCache\"");
  }
}
