package dev.memwake.agent.source;

import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.attach.EarlierBlocks;
import dev.memwake.agent.hooks.EndingThreads;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.source.arrow.ArrowSource;
import dev.memwake.agent.source.jdk.ArenaSource;
import dev.memwake.agent.source.jdk.BufferAccessSource;
import dev.memwake.agent.source.jdk.ClassLoaderSource;
import dev.memwake.agent.source.jdk.DirectBufferSource;
import dev.memwake.agent.source.jdk.DowncallSource;
import dev.memwake.agent.source.jdk.GeneratedClassSource;
import dev.memwake.agent.source.jdk.GuardPageSource;
import dev.memwake.agent.source.jdk.MappingSource;
import dev.memwake.agent.source.jdk.RawSegmentSource;
import dev.memwake.agent.source.jdk.ThreadEndSource;
import dev.memwake.agent.source.jdk.ThreadSource;
import dev.memwake.agent.source.jdk.UnsafeAccessSource;
import dev.memwake.agent.source.jdk.UnsafeSource;
import dev.memwake.agent.source.jdk.ZlibSource;
import dev.memwake.agent.source.jna.JnaSource;
import dev.memwake.agent.source.lwjgl.LwjglSource;
import dev.memwake.agent.source.netty.NettySource;
import dev.memwake.agent.source.tests.AssertionSource;
import dev.memwake.agent.source.tests.TestNameSource;
import java.util.List;

/** Every source that the agent installs, but for the described ones and {@code malloc}. */
public final class Sources {
  private Sources() {}

  public static List<Source> builtIn(
      NativeBlocks blocks, EndingThreads endingThreads, EarlierBlocks earlierBlocks) {
    return List.of(
        new UnsafeSource(blocks),
        new UnsafeAccessSource(blocks),
        new BufferAccessSource(blocks),
        new DirectBufferSource(blocks.guarded()),
        new ArenaSource(blocks.guarded()),
        new MappingSource(blocks.unmapped()),
        new DowncallSource(blocks),
        new RawSegmentSource(blocks),
        new GuardPageSource(),
        new ZlibSource(),
        new ThreadEndSource(endingThreads),
        new ThreadSource(),
        new ClassLoaderSource(),
        new GeneratedClassSource(),
        new NettySource(blocks, endingThreads, earlierBlocks),
        new ArrowSource(blocks),
        new JnaSource(blocks),
        new LwjglSource(blocks),
        new TestNameSource(),
        new AssertionSource());
  }
}
