package dev.memwake.agent.hooks;

import dev.memwake.agent.weave.TagCode;
import dev.memwake.agent.weave.Target;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.hot.HotLines;
import dev.memwake.internal.hot.TaggedCall;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stacks;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Tags the instructions that call an allocator. Under one in the program's own code the site is
 * known, and under a library's at least that library's line.
 */
final class CallTags implements Weaver.Client {
  static final int NONE = 0;

  private final Stacks stacks;
  private final HotLines lines;
  private final List<Rule> rules = new CopyOnWriteArrayList<>();

  /** A loader's tags by place, so that a class which is rewritten again takes no new ones. */
  private final ObjectTable<Map<String, Integer>> numbersByLoader = new ObjectTable<>(this::free);

  private final Deque<Integer> freeNumbers = new ArrayDeque<>();
  private int lastNumber;

  private volatile @Nullable CallSite[] tags = new CallSite[64];

  private record Rule(String source, BiPredicate<String, String> call, boolean inLibraries) {}

  private record CallSite(String source, TaggedCall call) {}

  CallTags(Stacks stacks, HotLines lines) {
    this.lines = lines;
    this.stacks = stacks;
    stacks.whenUnloaded(gone -> numbersByLoader.removeCollected());
  }

  /** A tag is twice its number, plus one in the program's own code. */
  static boolean isOwn(int tag) {
    return (tag & 1) != 0;
  }

  void add(String source, BiPredicate<String, String> call, boolean inLibraries) {
    rules.add(new Rule(source, call, inLibraries));
  }

  void weaveWith(Weaver weaver) {
    weaver.plan(this, CallTags::isOutsideTheJdk, this::hook);
  }

  /** The call that a tag stands for, unless it is another source's, as a pool's chunk is. */
  @Nullable TaggedCall callOf(int tag, String source) {
    CallSite site = tags[tag >> 1];
    return site != null && site.source().equals(source) ? site.call() : null;
  }

  private static boolean isOutsideTheJdk(String className) {
    return !className.startsWith("java.")
        && !className.startsWith("jdk.")
        && !className.startsWith("sun.")
        && !FrameRules.isMemwake(className);
  }

  private void hook(Target type) {
    if (type.loader() == null) {
      return;
    }
    type.hookOnlyWhereCheap();
    boolean own = stacks.rules().isOwn(type.name());
    if (own) {
      TagCode.markInitializer(type);
    }
    TagCode.tagCalls(
        type,
        new TagCode.Tagger() {
          @Override
          public boolean wants(String calledClass, String calledMethod) {
            return sourceOf(calledClass, calledMethod, own) != null;
          }

          @Override
          public int tagOf(Target.Method caller, String place, String calledClass, String method) {
            String source = Objects.requireNonNull(sourceOf(calledClass, method, own));
            int number =
                numberOf(
                    Objects.requireNonNull(type.loader()),
                    String.join(" ", type.name(), caller.signature(), calledClass, method, place),
                    new CallSite(source, new TaggedCall(lines, type.name(), caller.name())));
            return 2 * number + (own ? 1 : 0);
          }
        });
  }

  private @Nullable String sourceOf(String calledClass, String calledMethod, boolean own) {
    for (Rule rule : rules) {
      if ((own || rule.inLibraries()) && rule.call().test(calledClass, calledMethod)) {
        return rule.source();
      }
    }
    return null;
  }

  private synchronized int numberOf(Object loader, String place, CallSite tag) {
    Map<String, Integer> numbers = numbersByLoader.get(loader);
    if (numbers == null) {
      numbers = new HashMap<>(2);
      numbersByLoader.put(loader, numbers);
    }
    Integer known = numbers.get(place);
    if (known != null) {
      return known;
    }
    int number = freeNumbers.isEmpty() ? ++lastNumber : freeNumbers.remove();
    @Nullable CallSite[] table = number < tags.length ? tags : Arrays.copyOf(tags, 2 * number);
    table[number] = tag;
    tags = table;
    numbers.put(place, number);
    return number;
  }

  private synchronized void free(Map<String, Integer> ofUnloadedClasses) {
    for (int number : ofUnloadedClasses.values()) {
      tags[number] = null;
      freeNumbers.add(number);
    }
  }

  @Override
  public void hookFailed(String className, Throwable cause) {
    // Its calls then get whole stacks, which is only slower.
  }
}
