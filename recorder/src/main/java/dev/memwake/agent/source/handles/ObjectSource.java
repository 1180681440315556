package dev.memwake.agent.source.handles;

import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Gap;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The user's own classes: each {@code AutoCloseable} that is, or extends, one that is named. */
final class ObjectSource implements Source {
  private static final List<String> NOT_THE_USERS =
      List.of("java.", "jdk.", "sun.", "dev.memwake.");

  @Override
  public String name() {
    return "object";
  }

  @Override
  public void install(SourceContext context) {
    List<String> patterns = context.recorder().settings().zombies();
    if (!patterns.isEmpty()) {
      Choice choice = new Choice(context, patterns);
      context.hookEach(choice::mayHook, choice::hook);
      context.recorder().link().ifPresent(link -> link.atRecordingEnd(choice::reportUnmatched));
    }
  }

  private static boolean isJdks(@Nullable ClassLoader loader) {
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /** Decides which classes get hooks. */
  private static final class Choice {
    private final SourceContext context;
    private final ClassPatterns patterns;
    private final Ancestry ancestry = new Ancestry();
    private final Closeables closeables;
    private final Set<String> unmatched = ConcurrentHashMap.newKeySet();

    /** Classes that are not chosen, but from which a chosen one inherits methods. */
    private final Set<String> inherited = ConcurrentHashMap.newKeySet();

    private final ClassValue<AtomicBoolean> ready =
        new ClassValue<>() {
          @Override
          protected AtomicBoolean computeValue(Class<?> type) {
            return new AtomicBoolean();
          }
        };

    Choice(SourceContext context, List<String> texts) {
      this.context = context;
      this.patterns = new ClassPatterns(texts);
      this.closeables = new Closeables(context, this::hookAncestors);
      unmatched.addAll(texts);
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
          closeables.hookClose(type);
        }
        return;
      }
      Set<String> lineage = ancestry.of(type, loader);
      List<String> matching =
          lineage.contains(AutoCloseable.class.getName()) ? patterns.matching(lineage) : List.of();
      if (!matching.isEmpty() && type.isConcrete()) {
        closeables.hookConstructors(type);
        for (String pattern : matching) {
          unmatched.remove(pattern);
          context.ledger().closeGap(gapFor(pattern));
        }
      }
      if (!matching.isEmpty() || inherited.contains(type.name())) {
        closeables.hookMethods(type);
        closeables.hookClose(type);
      }
    }

    /**
     * Runs before the first birth in a class, since its ancestors may have been loaded long before
     * it. It takes no lock, as other threads may be loading classes: at worst two do the same work.
     */
    private void hookAncestors(Class<?> type) {
      if (ready.get(type).get()) {
        return;
      }
      List<Class<?>> ancestors =
          Ancestry.of(type).stream()
              .filter(each -> each != type && !ready.get(each).get() && lacksHooks(each))
              .toList();
      if (!ancestors.isEmpty()) {
        ancestors.forEach(each -> inherited.add(each.getName()));
        context.hookAgain(ancestors);
      }
      Ancestry.of(type).forEach(each -> ready.get(each).set(true));
    }

    private boolean lacksHooks(Class<?> type) {
      if (isJdks(type.getClassLoader())) {
        return Arrays.stream(type.getDeclaredMethods())
            .anyMatch(
                method ->
                    method.getName().equals("close")
                        && !Modifier.isAbstract(method.getModifiers()));
      }
      List<String> lineage = Ancestry.of(type).stream().map(Class::getName).toList();
      return !AutoCloseable.class.isAssignableFrom(type) || patterns.matching(lineage).isEmpty();
    }

    void reportUnmatched() {
      for (String pattern : unmatched) {
        Gap gap = gapFor(pattern);
        if (context.ledger().openGap(gap)) {
          System.err.println("memwake: " + gap.message());
        }
      }
    }

    private static Gap gapFor(String pattern) {
      return new Gap(
          "no-match:" + pattern,
          "zombies="
              + pattern
              + " matched nothing: no concrete AutoCloseable class of that name, or that extends"
              + " one of that name, has been loaded outside the JDK. Give the name with its"
              + " package, as in com.acme.Lease or com.acme.pool.*");
    }
  }
}
