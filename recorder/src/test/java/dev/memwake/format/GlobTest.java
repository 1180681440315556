package dev.memwake.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class GlobTest {
  @Property(seed = "1", tries = 3000)
  void matchesAsTheSameRegularExpressionDoes(
      @ForAll boolean fromStart,
      @ForAll @Chars({'a', '.', '*'}) @StringLength(min = 1, max = 5) String middle,
      @ForAll boolean toEnd,
      @ForAll @Chars({'a', 'b', '.'}) @StringLength(max = 6) String text) {
    String pattern = (fromStart ? "^" : "") + middle + (toEnd ? "$" : "");
    Pattern regex = Pattern.compile(pattern.replace(".", "\\.").replace("*", ".*"));

    assertThat(Glob.of(pattern).matches(text)).isEqualTo(regex.matcher(text).find());
  }

  @Test
  void dollarInsideAPatternIsThatOfANestedClass() {
    assertThat(Glob.of("Cache$Entry").matches("a.Cache$Entry.load")).isTrue();
    assertThat(Glob.of("Cache$Entry").matches("a.Cache")).isFalse();
  }

  @Test
  void patternThatWouldBacktrackForEverEnds() {
    assertThat(Glob.of("a*".repeat(500) + "b").matches("a".repeat(10_000))).isFalse();
  }
}
