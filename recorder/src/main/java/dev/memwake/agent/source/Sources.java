package dev.memwake.agent.source;

import dev.memwake.agent.source.netty.NettySource;
import dev.memwake.agent.track.Source;
import java.util.List;

/** Every source that the agent installs. */
public final class Sources {
  private Sources() {}

  public static List<Source> all() {
    return List.of(
        new UnsafeSource(),
        new UnsafeAccessSource(),
        new DirectBufferSource(),
        new ArenaSource(),
        new MappingSource(),
        new DowncallSource(),
        new CleanerSource(),
        new NettySource(),
        new ArrowSource(),
        new ZlibSource(),
        new RocksDbSource(),
        new JnaSource(),
        new LwjglSource(),
        new ObjectSource());
  }
}
