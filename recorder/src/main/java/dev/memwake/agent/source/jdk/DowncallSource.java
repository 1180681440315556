package dev.memwake.agent.source.jdk;

import dev.memwake.agent.runtime.Proof;
import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Gate;

/** C's {@code malloc}, {@code calloc}, {@code realloc} and {@code free}, called through FFM. */
public final class DowncallSource implements Source {
  private static final String LINKER = "jdk.internal.foreign.abi.AbstractLinker";

  @Override
  public String name() {
    return "malloc";
  }

  @Override
  public void install(SourceContext context) {
    if (Runtime.version().feature() >= 22) {
      context.hook(
          LINKER,
          type ->
              type.after(
                  "downcallHandle(", Gate.OPEN, create("DowncallLinking", Advice.class, context)));
      context.proveBy(
          new Proof(LINKER, () -> create("DowncallProof", Proof.Allocation.class, context).run()));
    }
  }

  /** By name, since it is compiled for a newer JDK than this class. */
  private static <T> T create(String name, Class<T> type, SourceContext context) {
    try {
      return Class.forName(DowncallSource.class.getPackageName() + "." + name)
          .asSubclass(type)
          .getDeclaredConstructor(SourceContext.class)
          .newInstance(context);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("memwake.jar is incomplete", e);
    }
  }
}
