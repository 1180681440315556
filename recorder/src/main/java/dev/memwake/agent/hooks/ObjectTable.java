package dev.memwake.agent.hooks;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Attaches a value to an object with no field added to it, no call of its methods and no hold on
 * it. The value must not refer to the object.
 */
public final class ObjectTable<V> {
  private final Map<Object, V> values = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  private final Consumer<V> whenCollected;

  /** Phantom, not weak, so that an object's own finalizer can still find its value. */
  private final class Key extends PhantomReference<Object> implements Runnable {
    private final int hash;

    Key(Object object) {
      super(object, collected);
      this.hash = System.identityHashCode(object);
    }

    @Override
    public void run() {
      values.remove(this);
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** A key for look-ups only. The map calls equals on it, and not on the stored key. */
  private record Query(Object object) {
    @Override
    public boolean equals(Object other) {
      return other instanceof ObjectTable<?>.Key key && key.refersTo(object);
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(object);
    }
  }

  public ObjectTable() {
    this(value -> {});
  }

  /** The action is given the value of each object that has been collected, as it is taken out. */
  public ObjectTable(Consumer<V> whenCollected) {
    this.whenCollected = whenCollected;
  }

  public @Nullable V get(Object object) {
    return values.get(new Query(object));
  }

  /** Two threads must not put the same object at once. */
  public void put(Object object, V value) {
    if (values.replace(new Query(object), value) == null) {
      add(object, value);
    }
  }

  /** Puts an object that is not in the table. The result takes it out, and does not hold it. */
  public Runnable add(Object object, V value) {
    removeCollected();
    Key key = new Key(object);
    values.put(key, value);
    return key;
  }

  /** Each {@link #add} does this too. */
  public void removeCollected() {
    for (Object key = collected.poll(); key != null; key = collected.poll()) {
      V value = values.remove(key);
      if (value != null) {
        whenCollected.accept(value);
      }
    }
  }

  public @Nullable V remove(Object object) {
    return values.remove(new Query(object));
  }
}
