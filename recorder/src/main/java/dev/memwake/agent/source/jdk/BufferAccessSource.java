package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.AccessChecks;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.ViewCode;
import dev.memwake.format.Cause;
import dev.memwake.internal.heap.DirectBuffers;
import java.nio.ByteBuffer;
import java.util.function.ObjLongConsumer;

/**
 * Bulk copies and channel transfers through a direct {@code ByteBuffer}, so that a view which has
 * outlived its memory is caught at the line that uses it.
 */
public final class BufferAccessSource implements Source {
  private final NativeBlocks nativeBlocks;

  public BufferAccessSource(NativeBlocks nativeBlocks) {
    this.nativeBlocks = nativeBlocks;
  }

  @Override
  public String name() {
    return "buffer-access";
  }

  @Override
  public void install(SourceContext context) {
    if (context.recorder().settings().sample() > 0) {
      return;
    }
    Check check = new Check(context, new AccessChecks(context, nativeBlocks));
    // The JDK's class loaders copy from direct buffers, and there the check could load no class.
    check.lookUp(DirectBuffers.view(0, 0), 0, 0);
    context.classes().hook("java.nio.ByteBuffer", ViewCode::hookCopies);
    context.classes().hook("sun.nio.ch.IOUtil", ViewCode::hookChannels);
    context.classes().hook("sun.nio.ch.DatagramChannelImpl", ViewCode::hookDatagrams);
    context.watchArming(
        () -> context.classes().bridge().onView(context.isTracking() ? check : null));
  }

  /** Not a lambda, which would add a frame to every walk of the stack. */
  private record Check(SourceContext context, AccessChecks checks)
      implements ObjLongConsumer<ByteBuffer> {
    @Override
    public void accept(ByteBuffer buffer, long use) {
      try {
        long address = DirectBuffers.addressOf(buffer) + ViewCode.indexOf(use);
        boolean mayPeek = !ViewCode.isByKernel(use) && !DirectBuffers.hasSegment(buffer);
        if (checks.mayBeReleased(address, mayPeek)) {
          lookUp(buffer, address, use);
        }
      } catch (RuntimeException | Error failure) {
        context.contain(failure);
      }
    }

    void lookUp(ByteBuffer buffer, long address, long use) {
      Cause cause = ViewCode.writes(use) ? Cause.WRITE : Cause.READ;
      if (DirectBuffers.hasSegment(buffer)) {
        // The JDK refuses a closed arena's memory by itself, and programs rely on that.
        checks.inPool(address, ViewCode.lengthOf(use), cause);
      } else if (!DirectBuffers.isProbe(buffer)) {
        checks.throughView(address, ViewCode.lengthOf(use), cause);
      }
    }
  }
}
