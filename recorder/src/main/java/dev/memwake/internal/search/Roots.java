package dev.memwake.internal.search;

import dev.memwake.format.Code;
import dev.memwake.internal.search.ReferencePath.Root;
import dev.memwake.internal.stack.FrameRules;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Walks the whole heap. Roots that come earlier win, so a path through the program's own classes is
 * preferred, and one from a weaker kind of root comes only when there is no other.
 */
public final class Roots {
  private final SearchContext context;
  private final List<Start> first;
  private final Supplier<List<Start>> locals;
  private final ReferencePath statics = new ReferencePath(Root.STATIC, "");

  /** An object that a walk starts from. A class stands for its static variables. */
  public record Start(Object object, ReferencePath path) {}

  /**
   * Adds to the roots that every program has.
   *
   * @param first come before all others
   * @param locals come after the classes and the threads
   */
  public Roots(SearchContext context, List<Start> first, Supplier<List<Start>> locals) {
    this.context = context;
    this.first = first;
    this.locals = locals;
  }

  SearchContext context() {
    return context;
  }

  void walkAll(HeapWalker walker) {
    List<Class<?>> classes = Arrays.asList(context.classes().loaded());
    walkFrom(first, walker);
    walkClassesAndThreads(classes, walker);
    Layout ofClasses = walker.layouts.ofClasses();
    ReferencePath aClass = new ReferencePath(Root.STATIC, "a class");
    for (int index = 0; index < classes.size() && !walker.isDone(); index++) {
      walker.reachFields(classes.get(index), ofClasses, aClass);
      walker.walk();
    }
    if (!walker.isDone()) {
      walkInitializing(classes, walker);
      walkFrom(locals.get(), walker);
    }
    walker.resume(walker.softlyHeld);
  }

  /**
   * Walks the heap for class loaders. The JVM lists a loader's classes until it unloads them, so
   * their static fields are roots only once the loader has been found.
   */
  void walkForLoaders(HeapWalker walker, Predicate<Class<?>> hasMissingLoader) {
    List<Class<?>> waiting = Arrays.asList(context.classes().loaded());
    for (int before = -1; waiting.size() != before; ) {
      before = waiting.size();
      Map<Boolean, List<Class<?>>> parts =
          waiting.stream().collect(Collectors.partitioningBy(hasMissingLoader));
      walkClassesAndThreads(Objects.requireNonNull(parts.get(false)), walker);
      waiting = Objects.requireNonNull(parts.get(true));
    }
  }

  /** The JDK lists its cleaners and finalizers in static fields, and in the cleaners' threads. */
  void walkCleanerLists(HeapWalker walker) {
    walkClassesAndThreads(
        Stream.of(context.classes().loaded()).filter(Roots::isOfCleanerLists).toList(), walker);
  }

  /** Whether a walk passes objects of this class on its way to the JDK's cleaners. */
  static boolean leadsToCleaners(Class<?> type) {
    return type.isArray()
        || isOfCleanerLists(type)
        || Reference.class.isAssignableFrom(type)
        || Thread.class.isAssignableFrom(type)
        || type.getName().equals("java.lang.Thread$FieldHolder");
  }

  /** Whether the program may have cleaners of its own, which can be anywhere in the heap. */
  boolean hasOtherCleaners() {
    return Stream.of(context.classes().loaded())
        .anyMatch(
            type ->
                type.getClassLoader() != null
                    && PhantomReference.class.isAssignableFrom(type)
                    && !FrameRules.isMemwake(type.getName()));
  }

  private static boolean isOfCleanerLists(Class<?> type) {
    String name = type.getName();
    return name.startsWith("jdk.internal.ref.")
        || name.startsWith("java.nio.BufferCleaner")
        || name.equals("java.lang.ref.Finalizer");
  }

  private void walkClassesAndThreads(List<Class<?>> classes, HeapWalker walker) {
    walkStatics(classes, type -> walker.layouts.codeOf(type) == Code.OWN, walker);
    Threads.all().forEach(thread -> walker.reach(thread, walker.threads));
    walkStatics(classes, type -> walker.layouts.codeOf(type) != Code.OWN, walker);
    walker.resume(walker.detours);
  }

  /** A class that has not begun to initialize holds nothing, and to read it would link it. */
  private void walkStatics(List<Class<?>> classes, Predicate<Class<?>> wanted, HeapWalker walker) {
    for (Class<?> type : classes) {
      if (!walker.isDone() && !type.isArray() && Fields.isInitialized(type) && wanted.test(type)) {
        walker.reachFields(type, walker.layouts.staticsOf(type, 0), statics);
      }
    }
    walker.walk();
  }

  /** Only the threads' stacks tell which classes are in their static initializers. */
  private void walkInitializing(List<Class<?>> classes, HeapWalker walker) {
    Set<String> names = new HashSet<>();
    Threads.forEachStack(
        (thread, stack) ->
            Stream.of(stack)
                .filter(frame -> frame.getMethodName().equals("<clinit>"))
                .forEach(frame -> names.add(frame.getClassName())));
    for (Class<?> type : names.isEmpty() ? List.<Class<?>>of() : classes) {
      if (names.contains(type.getName())) {
        walker.reachFields(type, walker.layouts.staticsOf(type, 0), statics);
      }
    }
    walker.walk();
  }

  private static void walkFrom(List<Start> starts, HeapWalker walker) {
    for (Start start : starts) {
      if (start.object() instanceof Class<?> type) {
        walker.reachFields(type, walker.layouts.staticsOf(type, Modifier.FINAL), start.path());
      } else {
        walker.reach(start.object(), start.path());
      }
      walker.walk();
    }
  }
}
