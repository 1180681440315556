package dev.memwake.format;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** An enum whose constants have a name in events and reports, such as {@code use-after-free}. */
public interface Labelled {
  String name();

  default String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static <E extends Labelled> Optional<E> find(E[] constants, String label) {
    return Arrays.stream(constants).filter(each -> each.label().equals(label)).findFirst();
  }
}
