package dev.memwake.internal.search;

import static org.assertj.core.api.Assertions.assertThat;

import fixtures.AgentAccess;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FieldsTest {
  @SuppressWarnings("unused")
  private static class Order {
    static Object shared = "shared";
    int id = 1234567;
    long address = 42;
    String name = "name";
  }

  private static final class RushOrder extends Order {}

  @BeforeAll
  static void takeTheAgentsAccess() {
    AgentAccess.to();
  }

  @Test
  void notedFieldsAreReadByTheirKind() {
    Order order = new Order();
    var slots =
        Fields.of(Order.class, "shared.Ljava/lang/Object;.address.J.name.Ljava/lang/String;")
            .slots();

    assertThat(slots.get(0).referenceIn(Order.class)).isEqualTo("shared");
    assertThat(slots.get(1).longIn(order)).isEqualTo(42);
    assertThat(slots.get(1).referenceIn(order)).isNull();
    assertThat(slots.get(2).referenceIn(order)).isEqualTo("name");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id.Ljava/lang/String;",
        "id.J",
        "id.I",
        "address.Ljava/lang/Object;",
        "name.J",
        "gone.[J"
      })
  void notesThatAreNotTheLoadedClasssGiveWayToReflection(String noted) {
    Fields.Declared fields = Fields.of(Order.class, noted);

    assertThat(fields.complete()).isTrue();
    assertThat(fields.slots())
        .map(slot -> slot.name + " " + slot.isLong)
        .containsExactly("shared false", "address true", "name false");
  }

  @Test
  void anInheritedFieldIsNotTheSubclasss() {
    assertThat(Fields.of(RushOrder.class, "shared.Ljava/lang/Object;").slots()).isEmpty();
  }
}
