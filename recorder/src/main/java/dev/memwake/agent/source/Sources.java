package dev.memwake.agent.source;

import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.source.handles.HandleSources;
import dev.memwake.agent.source.jdk.ArenaSource;
import dev.memwake.agent.source.jdk.ClassLoaderSource;
import dev.memwake.agent.source.jdk.DirectBufferSource;
import dev.memwake.agent.source.jdk.DowncallSource;
import dev.memwake.agent.source.jdk.GuardPageSource;
import dev.memwake.agent.source.jdk.MappingSource;
import dev.memwake.agent.source.jdk.RawSegmentSource;
import dev.memwake.agent.source.jdk.ThreadEndSource;
import dev.memwake.agent.source.jdk.ThreadSource;
import dev.memwake.agent.source.jdk.UnsafeAccessSource;
import dev.memwake.agent.source.jdk.UnsafeSource;
import dev.memwake.agent.source.jdk.ZlibSource;
import dev.memwake.agent.source.malloc.MallocSource;
import dev.memwake.agent.source.netty.NettySource;
import java.util.List;
import java.util.stream.Stream;

/** Every source that the agent installs. */
public final class Sources {
  private Sources() {}

  public static List<Source> all() {
    return Stream.concat(ofMemory().stream(), HandleSources.all().stream()).toList();
  }

  private static List<Source> ofMemory() {
    return List.of(
        new UnsafeSource(),
        new UnsafeAccessSource(),
        new DirectBufferSource(),
        new ArenaSource(),
        new MappingSource(),
        new DowncallSource(),
        new RawSegmentSource(),
        new GuardPageSource(),
        new ZlibSource(),
        new ThreadEndSource(),
        new ThreadSource(),
        new ClassLoaderSource(),
        new NettySource(),
        new MallocSource());
  }
}
