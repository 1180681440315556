package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Gate;
import java.util.Optional;

/** C's {@code malloc}, {@code mmap} and the functions that go with them, called through FFM. */
public final class DowncallSource implements Source {
  static final String LINKER = "jdk.internal.foreign.abi.AbstractLinker";

  private final NativeBlocks nativeBlocks;

  public DowncallSource(NativeBlocks nativeBlocks) {
    this.nativeBlocks = nativeBlocks;
  }

  @Override
  public String name() {
    return "malloc";
  }

  @Override
  public void install(SourceContext context) {
    if (Runtime.version().feature() >= 22) {
      context
          .classes()
          .hook(
              LINKER,
              type ->
                  type.after(
                      "downcallHandle(",
                      Gate.OPEN,
                      Java22.create("DowncallLinking", Advice.class, context, nativeBlocks)));
    }
  }

  @Override
  public Optional<SelfTestCase> selfTest(SourceContext context) {
    return Runtime.version().feature() < 22
        ? Optional.empty()
        : Optional.of(
            new SelfTestCase(
                LINKER,
                () -> Java22.create("DowncallSelfTest", SelfTestCase.Allocation.class).run()));
  }
}
