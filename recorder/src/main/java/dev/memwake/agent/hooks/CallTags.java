package dev.memwake.agent.hooks;

import dev.memwake.agent.weave.TagCode;
import dev.memwake.agent.weave.Target;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.stack.Stacks;
import dev.memwake.internal.stack.TaggedCall;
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
 * Tags the instructions in the program's own code that call an allocator. Under such a call the
 * site is known, since no other code of the program's can be newer on the stack.
 */
final class CallTags implements Weaver.Client {
  private final Stacks stacks;
  private final List<Rule> rules = new CopyOnWriteArrayList<>();

  /** A loader's tags by place, so that a class which is rewritten again takes no new ones. */
  private final ObjectTable<Map<String, Integer>> numbersByLoader = new ObjectTable<>(this::free);

  private final Deque<Integer> freeNumbers = new ArrayDeque<>();
  private int lastNumber;

  private volatile @Nullable CallSite[] tags = new CallSite[64];

  private record Rule(String source, BiPredicate<String, String> call) {}

  private record CallSite(String source, TaggedCall call) {}

  CallTags(Stacks stacks) {
    this.stacks = stacks;
    stacks.whenUnloaded(gone -> numbersByLoader.removeCollected());
  }

  void add(String source, BiPredicate<String, String> call) {
    rules.add(new Rule(source, call));
  }

  void weaveWith(Weaver weaver) {
    weaver.plan(this, stacks.rules()::isOwn, this::hook);
  }

  /** The call that a tag stands for, unless it is another source's, as a pool's chunk is. */
  @Nullable TaggedCall callOf(int number, String source) {
    CallSite tag = tags[number];
    return tag != null && tag.source().equals(source) ? tag.call() : null;
  }

  private void hook(Target type) {
    TagCode.markInitializer(type);
    TagCode.tagCalls(
        type,
        new TagCode.Tagger() {
          @Override
          public boolean wants(String calledClass, String calledMethod) {
            return sourceOf(calledClass, calledMethod) != null;
          }

          @Override
          public int tagOf(Target.Method caller, String place, String calledClass, String method) {
            String source = Objects.requireNonNull(sourceOf(calledClass, method));
            return numberOf(
                Objects.requireNonNullElse(type.loader(), this),
                String.join(" ", type.name(), caller.signature(), calledClass, method, place),
                new CallSite(source, new TaggedCall(stacks, type.name(), caller.name())));
          }
        });
  }

  private @Nullable String sourceOf(String calledClass, String calledMethod) {
    for (Rule rule : rules) {
      if (rule.call().test(calledClass, calledMethod)) {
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
