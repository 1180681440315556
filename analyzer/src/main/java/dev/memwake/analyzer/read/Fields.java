package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Amount;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/** Finds an event type's fields by name, and unwraps the values that JMC gives for them. */
final class Fields {
  /** A field is missing, or does not hold what its event's format says. */
  static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1;

    Malformed() {
      super(null, null, false, false);
    }
  }

  private final Map<String, Integer> indexes = new HashMap<>();

  Fields(List<ValueField> layout) {
    for (int index = 0; index < layout.size(); index++) {
      indexes.putIfAbsent(layout.get(index).getIdentifier(), index);
    }
  }

  boolean has(String name) {
    return indexes.containsKey(name);
  }

  int index(String name) {
    Integer index = indexes.get(name);
    if (index == null) {
      throw new Malformed();
    }
    return index;
  }

  Row row(Object[] values) {
    return new Row(values);
  }

  static long number(@Nullable Object value) {
    if (value instanceof Long number) {
      return number;
    }
    return quantity(value).longValue();
  }

  /** The recorder writes a negative number for a size that it does not know. */
  static long size(@Nullable Object value) {
    long bytes = number(value);
    return bytes < 0 ? Amount.UNKNOWN : bytes;
  }

  static IQuantity quantity(@Nullable Object value) {
    if (value instanceof IQuantity quantity) {
      return quantity;
    }
    throw new Malformed();
  }

  /** One event, for the types that are too few for the look-up by name to matter. */
  final class Row {
    private final Object[] values;

    private Row(Object[] values) {
      this.values = values;
    }

    boolean has(String name) {
      return Fields.this.has(name);
    }

    /** As JMC gives it. Null if the type has no such field. */
    @Nullable Object value(String name) {
      return has(name) ? values[index(name)] : null;
    }

    long number(String name) {
      return Fields.number(values[index(name)]);
    }

    long size(String name) {
      return Fields.size(values[index(name)]);
    }

    /** For a size that older recordings lack. */
    long sizeIfAny(String name) {
      return has(name) ? size(name) : Amount.UNKNOWN;
    }

    int integer(String name) {
      return (int) number(name);
    }

    long time(String name) {
      return quantity(values[index(name)]).clampedLongValueIn(UnitLookup.EPOCH_NS);
    }

    long nanos(String name) {
      return quantity(values[index(name)]).clampedLongValueIn(UnitLookup.NANOSECOND);
    }

    /** For a flag that older recordings lack. */
    boolean isSet(String field) {
      return has(field) && flag(field);
    }

    boolean flag(String name) {
      return values[index(name)] instanceof Boolean flag && flag;
    }

    String text(String name) {
      return values[index(name)] instanceof String text ? text : "";
    }

    /** Null also if the field is empty, or is not in this recording's format. */
    @Nullable String optionalText(String name) {
      String text = textIfSet(name);
      return text == null || text.isEmpty() ? null : text;
    }

    /** For a field where the empty text means something. */
    @Nullable String textIfSet(String name) {
      return has(name) && values[index(name)] instanceof String text ? text : null;
    }
  }
}
