package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Gate;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.FrameRules;

/** Class loaders, each of which holds metaspace and compiled code until it is collected. */
public final class ClassLoaderSource implements Source {
  @Override
  public String name() {
    return SourceNames.CLASS_LOADER;
  }

  @Override
  public void install(SourceContext context) {
    context
        .classes()
        .hook(
            "java.lang.ClassLoader",
            type ->
                type.after(
                    "<init>(Ljava/lang/Void;",
                    Gate.when(ClassLoaderSource::isWanted),
                    call -> born(context, call.self())));
  }

  /** JDK 17 makes a loader for each method that is often called by reflection. */
  private static boolean isWanted(Object loader) {
    String name = loader.getClass().getName();
    return !name.startsWith("jdk.") && !name.startsWith("sun.") && !FrameRules.isMemwake(name);
  }

  private static void born(SourceContext context, Object loader) {
    Class<?> type = loader.getClass();
    Trace at = CreationSites.of(context, frame -> Handles.constructs(frame, type));
    if (at != null) {
      Ledger ledger = context.ledger();
      BlockType blockType = BlockType.object(context.source(), type, Ownership.GC);
      Entry entry =
          new Loader(ledger.birthOutsideTests(blockType, Entry.UNKNOWN_SIZE, 1, false, at));
      ledger.admit(entry);
      ledger.watch(entry, loader);
    }
  }

  private static final class Loader extends Entry {
    Loader(Birth birth) {
      super(birth, 0);
    }

    @Override
    protected boolean endsWithOwner() {
      return true;
    }
  }
}
