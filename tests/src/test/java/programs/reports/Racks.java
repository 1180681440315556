package programs.reports;

import static programs.memory.Raw.UNSAFE;

import java.util.ArrayList;
import java.util.List;

/** One stack piles up blocks in two holders. */
public final class Racks {
  private static final List<Long> ORDERS = new ArrayList<>();
  private static final List<Long> RETURNS = new ArrayList<>();

  private Racks() {}

  public static void main(String[] arguments) {
    for (int i = 0; i < 80; i++) {
      fill(i % 2 == 0 ? ORDERS : RETURNS, i % 2 == 0 ? 400 : 200);
    }
  }

  private static void fill(List<Long> rack, int bytes) {
    rack.add(UNSAFE.allocateMemory(bytes));
  }
}
