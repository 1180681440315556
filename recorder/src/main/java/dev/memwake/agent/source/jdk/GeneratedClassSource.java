package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import java.nio.ByteBuffer;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/**
 * Classes that a program generates, each with the size of its class file. A class holds metaspace
 * until its loader is collected.
 */
public final class GeneratedClassSource implements Source {
  /** A loader's method that looked for a class is no further than this from the hook. */
  private static final int NEAR_FRAMES = 20;

  private final RepeatedNames names = new RepeatedNames();

  @Override
  public String name() {
    return SourceNames.GENERATED_CLASS;
  }

  @Override
  public void install(SourceContext context) {
    // The hook runs as classes load, so it must find its own code loaded and linked.
    isLookingForAClass();
    context
        .classes()
        .hook(
            "java.lang.ClassLoader",
            type -> {
              type.after(
                  "defineClass(Ljava/lang/String;[BIILjava/security/ProtectionDomain;)",
                  Gate.ARMED,
                  call -> defined(context, call, call.longArgument(3), call.argument(4)));
              type.after(
                  "defineClass(Ljava/lang/String;Ljava/nio/ByteBuffer;",
                  Gate.ARMED,
                  call -> {
                    // Any other buffer is passed on as an array.
                    if (call.argument(1) instanceof ByteBuffer file && file.isDirect()) {
                      defined(context, call, file.remaining(), call.argument(2));
                    }
                  });
            });
    context
        .classes()
        .hook(
            "java.lang.invoke.MethodHandles$Lookup",
            type ->
                type.after(
                    "defineClass([B)",
                    Gate.ARMED,
                    call -> {
                      if (call.argument(0) instanceof byte[] file) {
                        defined(context, call, file.length, null);
                      }
                    }));
  }

  private void defined(SourceContext context, Call call, long size, @Nullable Object domain) {
    if (context.thread().isReentered()
        || !(call.result() instanceof Class<?> type)
        || !names.add(type.getName())
        || (hasLocation(domain) && isLookingForAClass())) {
      return;
    }
    // The site is the line that asked the loader, even if that is a class of the program's.
    ClassLoader loader = type.getClassLoader();
    String loaderClass = loader == null ? "" : loader.getClass().getName();
    Trace at = CreationSites.of(context, frame -> frame.getClassName().equals(loaderClass));
    if (at != null && !at.stack().traits().initializer()) {
      admit(context, loader, size, at);
    }
  }

  private static void admit(
      SourceContext context, @Nullable ClassLoader loader, long size, Trace at) {
    boolean canUnload = loader != null && !loader.getClass().getName().startsWith("jdk.internal.");
    Ledger ledger = context.ledger();
    BlockType type =
        BlockType.object(
            context.source(), Class.class, canUnload ? Ownership.GC : Ownership.NOBODY);
    Entry entry = new GeneratedClass(ledger.birthOutsideTests(type, size, 1, false, at));
    ledger.admit(entry);
    if (loader != null && canUnload) {
      ledger.watch(entry, loader);
    }
  }

  /** A class that is read from a jar or a folder has one, but so have some generators' classes. */
  private static boolean hasLocation(@Nullable Object domain) {
    return domain instanceof ProtectionDomain given
        && given.getCodeSource() != null
        && given.getCodeSource().getLocation() != null;
  }

  private static boolean isLookingForAClass() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(NEAR_FRAMES)
                    .map(StackWalker.StackFrame::getMethodName)
                    .anyMatch(
                        name -> name.startsWith("loadClass") || name.startsWith("findClass")));
  }

  private static final class GeneratedClass extends Entry {
    GeneratedClass(Birth birth) {
      super(birth, 0);
    }

    @Override
    protected boolean endsWithOwner() {
      return true;
    }
  }
}
