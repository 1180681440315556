package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of a section's release methods have really been hooked. Another version of a library
 * may lack them, and then each of its handles would look like a leak.
 */
final class HookedReleases {
  private final Ledger ledger;

  /** By loader, since two versions of a class can have one name. The names are of classes. */
  private final ObjectTable<Map<Description, Set<String>>> ownMethods = new ObjectTable<>();

  private final Set<Description> takingHandles = ConcurrentHashMap.newKeySet();

  /** The first class of handle that was born before any method that takes it was hooked. */
  private final Map<Description, String> waiting = new ConcurrentHashMap<>();

  HookedReleases(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Notes a hook in a method that releases this subject for these descriptions. */
  void add(Target type, int subject, List<Description> naming) {
    for (Description description : naming) {
      if (subject == MethodPattern.RECEIVER) {
        classesOf(description, type.loader()).add(type.name());
      } else {
        takingHandles.add(description);
        String born = waiting.remove(description);
        if (born != null) {
          ledger.gaps().close(gapFor(born));
        }
      }
    }
  }

  /** Whether the class, or one that it inherits from, has a hooked method that releases it. */
  boolean isIn(Class<?> type, Description description) {
    for (Class<?> each : Ancestry.of(type)) {
      if (classesOf(description, each.getClassLoader()).contains(each.getName())) {
        return true;
      }
    }
    return false;
  }

  /** Whether a method that takes such a handle, and releases it, has been hooked so far. */
  boolean takes(Description description) {
    return takingHandles.contains(description);
  }

  /**
   * For a class with no release of its own: whether its handles are worth tracking. They are if a
   * method is to take them, whose class may load later. Anything else is a gap.
   */
  boolean mayBeTaken(Class<?> type, Description description) {
    if (!description.isReleasedAsArgument()) {
      ledger.gaps().open(gapFor(type.getName()));
      return false;
    }
    if (!takes(description)) {
      waiting.putIfAbsent(description, type.getName());
    }
    return true;
  }

  /** Call it as a recording ends. */
  void reportWaiting() {
    waiting.forEach(
        (description, type) -> {
          if (!takes(description)) {
            ledger.gaps().open(gapFor(type));
          }
        });
  }

  private synchronized Set<String> classesOf(
      Description description, @Nullable ClassLoader loader) {
    Object key = loader == null ? this : loader;
    Map<Description, Set<String>> known = ownMethods.get(key);
    if (known == null) {
      known = new HashMap<>();
      ownMethods.put(key, known);
    }
    return known.computeIfAbsent(description, any -> ConcurrentHashMap.newKeySet());
  }

  private static Gap gapFor(String type) {
    return new Gap(
        "no-release:" + type,
        type
            + " is not checked, since none of the methods that should release it was found."
            + " Check its released-by line. A native method cannot be followed.");
  }
}
