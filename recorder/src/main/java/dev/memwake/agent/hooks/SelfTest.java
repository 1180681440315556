package dev.memwake.agent.hooks;

import dev.memwake.internal.search.SearchContext;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs each source's test once, before the first verdict that could depend on that source. */
final class SelfTest {
  private final SearchContext.Classes classes;
  private final Map<SourceContext, SelfTestCase> pending = new LinkedHashMap<>();

  SelfTest(SearchContext.Classes classes) {
    this.classes = classes;
  }

  synchronized void add(SourceContext context, SelfTestCase test) {
    pending.put(context, test);
  }

  synchronized void run() {
    Set<String> loaded =
        Stream.of(classes.loaded())
            .filter(type -> type.getClassLoader() == null)
            .map(Class::getName)
            .collect(Collectors.toSet());
    pending
        .entrySet()
        .removeIf(
            each ->
                each.getKey().isTracking()
                    && loaded.contains(each.getValue().afterClass())
                    && tried(each.getKey(), each.getValue()));
  }

  /** Returns false if it should be tried again later. */
  private static boolean tried(SourceContext context, SelfTestCase test) {
    ThreadState thread = context.thread();
    // A hook that aborts writes the recording itself, and no block is tracked inside a hook.
    if (thread.isInHook()) {
      return false;
    }
    thread.selfTesting = true;
    try {
      Task release = test.allocation().run();
      if (release == null) {
        return false;
      }
      boolean born = isLive(context);
      release.run();
      if (!born || isLive(context)) {
        context.switchOff(
            "on this JDK its hooks do not see a block's " + (born ? "release" : "birth"));
      }
    } catch (VirtualMachineError | IOException unlucky) {
      return false;
    } catch (Throwable failure) {
      context.switchOff("its self-test failed with " + failure);
    } finally {
      thread.selfTesting = false;
    }
    return true;
  }

  private static boolean isLive(SourceContext context) {
    return !context
        .ledger()
        .origins()
        .liveEntries(
            origin -> origin.isSilent() && origin.blockType().source().equals(context.source()))
        .isEmpty();
  }
}
