package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.weave.ClassFiles;
import dev.memwake.agent.weave.Target;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the supertypes of a class that is being loaded. They are loaded only after it, and a
 * transformer must not load them, so their class files are read instead.
 */
final class Ancestry {
  private final ObjectTable<Map<String, List<String>>> parentsByLoader = new ObjectTable<>();

  Ancestry() {
    // A class that is first loaded inside a transformer gets no hooks, and this loads several.
    read(ClassLoader.getSystemClassLoader(), Object.class.getName());
  }

  /** The class itself and all its supertypes. */
  static Set<Class<?>> of(Class<?> type) {
    Set<Class<?>> lineage = new LinkedHashSet<>();
    Queue<Class<?>> pending = new ArrayDeque<>(List.of(type));
    for (Class<?> next = pending.poll(); next != null; next = pending.poll()) {
      if (lineage.add(next)) {
        Collections.addAll(pending, next.getInterfaces());
        if (next.getSuperclass() != null) {
          pending.add(next.getSuperclass());
        }
      }
    }
    return lineage;
  }

  static List<String> namesOf(Class<?> type) {
    return of(type).stream().map(Class::getName).toList();
  }

  /** The names of the class itself and of all the supertypes that its loader can show. */
  Set<String> of(Target type, ClassLoader loader) {
    Map<String, List<String>> parents = parentsIn(loader);
    parents.put(type.name(), type.parents());
    Set<String> lineage = new LinkedHashSet<>();
    Queue<String> pending = new ArrayDeque<>(List.of(type.name()));
    for (String next = pending.poll(); next != null; next = pending.poll()) {
      if (lineage.add(next)) {
        // Not computeIfAbsent, which would hold a lock while the loader's own code runs.
        List<String> known = parents.get(next);
        if (known == null) {
          known = read(loader, next);
          parents.putIfAbsent(next, known);
        }
        pending.addAll(known);
      }
    }
    return lineage;
  }

  private synchronized Map<String, List<String>> parentsIn(ClassLoader loader) {
    Map<String, List<String>> parents = parentsByLoader.get(loader);
    if (parents == null) {
      parents = new ConcurrentHashMap<>();
      parentsByLoader.put(loader, parents);
    }
    return parents;
  }

  private static List<String> read(ClassLoader loader, String name) {
    try (InputStream file = loader.getResourceAsStream(name.replace('.', '/') + ".class")) {
      return file == null ? List.of() : ClassFiles.supertypesIn(file.readAllBytes());
    } catch (IOException | RuntimeException unreadable) {
      return List.of();
    }
  }
}
