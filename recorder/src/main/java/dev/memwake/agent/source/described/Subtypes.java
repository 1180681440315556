package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Target;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Finds a section's handles among all the classes that load outside the JDK: those that it names,
 * their subtypes, and the classes from which they inherit methods.
 */
final class Subtypes {
  private static final List<String> NOT_THE_USERS =
      List.of("java.", "jdk.", "sun.", "dev.memwake.");

  private final SourceContext context;
  private final Section section;
  private final UnmatchedPatterns unmatched;
  private final Ancestry ancestry = new Ancestry();
  private final HandleHooks hooks;

  /** Classes that are not chosen, but from which a chosen one inherits methods. */
  private final Set<String> inherited = ConcurrentHashMap.newKeySet();

  private final ClassValue<AtomicBoolean> ready =
      new ClassValue<>() {
        @Override
        protected AtomicBoolean computeValue(Class<?> type) {
          return new AtomicBoolean();
        }
      };

  Subtypes(
      SourceContext context,
      Section section,
      UnmatchedPatterns unmatched,
      HookedReleases releases) {
    this.context = context;
    this.section = section;
    this.unmatched = unmatched;
    this.hooks = new HandleHooks(context, section, releases, this::hookAncestors);
  }

  boolean mayHook(String name) {
    for (String prefix : NOT_THE_USERS) {
      if (name.startsWith(prefix)) {
        return inherited.contains(name);
      }
    }
    // A proxy only passes calls on to the real object.
    return !name.startsWith("$Proxy", name.lastIndexOf('.') + 1);
  }

  void hook(Target type) {
    ClassLoader loader = type.loader();
    if (loader == null || isJdks(loader)) {
      if (inherited.contains(type.name())) {
        hooks.hookReleases(type, true);
      }
      return;
    }
    Set<String> lineage = ancestry.of(type, loader);
    List<Description> matching = section.covering(lineage);
    if (!matching.isEmpty() && type.isConcrete()) {
      hooks.hookConstructors(type, matching);
      unmatched.strikeOff(matching, lineage);
    }
    boolean inHandle = !matching.isEmpty() || inherited.contains(type.name());
    if (inHandle || section.hasMethodsIn(type.name())) {
      hooks.hookMethods(type, inHandle);
    }
  }

  /**
   * Runs before the first birth in a class, since its ancestors may have been loaded long before
   * it. It takes no lock, as other threads may be loading classes: at worst two do the same work.
   */
  private void hookAncestors(Class<?> type) {
    List<Class<?>> ancestors =
        Ancestry.of(type).stream()
            .filter(each -> each != type && !ready.get(each).get() && lacksHooks(each))
            .toList();
    if (!ancestors.isEmpty()) {
      ancestors.forEach(each -> inherited.add(each.getName()));
      context.classes().hookAgain(ancestors);
    }
    Ancestry.of(type).forEach(each -> ready.get(each).set(true));
  }

  private boolean lacksHooks(Class<?> type) {
    if (!isJdks(type.getClassLoader())) {
      return section.covering(Ancestry.namesOf(type)).isEmpty();
    }
    return Arrays.stream(type.getDeclaredMethods())
        .filter(method -> !Modifier.isAbstract(method.getModifiers()))
        .anyMatch(
            method ->
                section.descriptions().stream()
                    .flatMap(description -> description.releasers.stream())
                    .anyMatch(release -> release.method().matches(method.getName())));
  }

  static boolean isJdks(@Nullable ClassLoader loader) {
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }
}
