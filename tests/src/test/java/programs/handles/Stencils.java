package programs.handles;

import static programs.memory.Raw.UNSAFE;

import java.lang.reflect.Field;

/** Handles that are closed through copies, and ones whose release is not as it was described. */
public final class Stencils {
  private static long lastAddress = 0x7f00_0000_0000L;

  private Stencils() {}

  static final class Stencil implements AutoCloseable, Cloneable {
    private long address;
    private int uses;

    Stencil() {
      this(1);
    }

    Stencil(int pages) {
      lastAddress += 4096L * pages;
      address = lastAddress;
    }

    int use() {
      return ++uses;
    }

    Stencil twin() throws CloneNotSupportedException {
      return (Stencil) clone();
    }

    @Override
    public void close() {
      address = 0;
    }
  }

  /** It has the method that releases a stencil, and not the one that is described for it. */
  static final class Renamed {
    void close() {}
  }

  static final class Orphan {}

  public static void main(String[] args) throws Exception {
    Stencil original = new Stencil();
    try (Stencil spy = spyOn(original)) {
      spy.use();
    }
    original.use();
    try (Stencil twin = new Stencil().twin()) {
      Collector.collect();
      twin.use();
    }
    dropASpy();
    new Renamed().close();
    new Orphan();
    Collector.collect();
  }

  private static void dropASpy() throws ReflectiveOperationException {
    spyOn(new Stencil()).use();
  }

  private static Stencil spyOn(Stencil original) throws ReflectiveOperationException {
    Stencil spy = (Stencil) UNSAFE.allocateInstance(Stencil.class);
    for (Field field : Stencil.class.getDeclaredFields()) {
      field.setAccessible(true);
      field.set(spy, field.get(original));
    }
    return spy;
  }
}
