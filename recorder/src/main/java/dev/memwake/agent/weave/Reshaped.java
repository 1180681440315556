package dev.memwake.agent.weave;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The classes that were given a field or a method as they loaded. The JVM refuses a later version
 * of a class that has other members, so these must get them again, and no other class can.
 */
final class Reshaped {
  private final List<Known> classes = new CopyOnWriteArrayList<>();

  private record Known(String name, boolean boot, Reference<@Nullable ClassLoader> loader) {}

  void add(@Nullable ClassLoader loader, String name) {
    classes.removeIf(known -> !known.boot() && known.loader().refersTo(null));
    classes.add(new Known(name, loader == null, new WeakReference<>(loader)));
  }

  boolean contains(@Nullable ClassLoader loader, String name) {
    for (Known known : classes) {
      if (known.name().equals(name)
          && (loader == null ? known.boot() : known.loader().refersTo(loader))) {
        return true;
      }
    }
    return false;
  }
}
