package dev.memwake.agent.source.jdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RepeatedNamesTest {
  @Test
  void aGeneratorsNamesCountAfterTheFirstFew() {
    int all = 100 - RepeatedNames.FEW;

    assertThat(counted(n -> "rules.Rule" + n)).isEqualTo(all);
    assertThat(counted(n -> "SC")).isEqualTo(all);
    assertThat(counted(n -> "shop.Dao$Proxy$" + word(n))).isEqualTo(all);
    assertThat(counted(n -> "Script_" + UUID.nameUUIDFromBytes(bytes(n)))).isEqualTo(all);
  }

  @Test
  void anApplicationsNamesDoNot() {
    assertThat(counted(n -> "shop.Order" + word(n))).isZero();
  }

  private static long counted(IntFunction<String> name) {
    return IntStream.range(0, 100).mapToObj(name).filter(new RepeatedNames()::add).count();
  }

  private static String word(int n) {
    return "" + (char) ('k' + n / 10) + (char) ('k' + n % 10);
  }

  private static byte[] bytes(int n) {
    return word(n).getBytes(StandardCharsets.UTF_8);
  }
}
