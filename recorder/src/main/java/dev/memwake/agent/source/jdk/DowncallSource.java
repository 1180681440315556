package dev.memwake.agent.source.jdk;

import dev.memwake.agent.runtime.Proof;
import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Gate;

/** C's {@code malloc}, {@code calloc}, {@code realloc} and {@code free}, called through FFM. */
public final class DowncallSource implements Source {
  static final String LINKER = "jdk.internal.foreign.abi.AbstractLinker";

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
                  "downcallHandle(",
                  Gate.OPEN,
                  Java22.create("DowncallLinking", Advice.class, context)));
      context.proveBy(
          new Proof(
              LINKER, () -> Java22.create("DowncallProof", Proof.Allocation.class, context).run()));
    }
  }
}
