package programs.handles;

import com.sun.jna.Memory;
import com.sun.jna.internal.Cleaner.Cleanable;
import java.lang.reflect.Field;
import programs.memory.Raw;

/** A correct program, whose Memory nothing refers to any more while it is being closed. */
public final class JnaClosing {
  private static final int CALLS_UNTIL_COMPILED = 5000;

  private JnaClosing() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    Field field = Memory.class.getDeclaredField("cleanable");
    field.setAccessible(true);
    for (int call = 0; call <= CALLS_UNTIL_COMPILED; call++) {
      close(field, call == CALLS_UNTIL_COMPILED);
    }
  }

  private static void close(Field field, boolean collects) throws IllegalAccessException {
    Memory memory = new Memory(64);
    Cleanable real = (Cleanable) field.get(memory);
    Cleanable late =
        () -> {
          if (collects) {
            Raw.collect();
          }
          real.clean();
        };
    field.set(memory, late);
    memory.close();
  }
}
