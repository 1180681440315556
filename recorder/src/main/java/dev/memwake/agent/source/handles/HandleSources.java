package dev.memwake.agent.source.handles;

import dev.memwake.agent.runtime.Source;
import java.util.List;

/** The sources of this package. */
public final class HandleSources {
  private HandleSources() {}

  public static List<Source> all() {
    return List.of(
        new ArrowSource(),
        new RocksDbSource(),
        new JnaSource(),
        new LwjglSource(),
        new ObjectSource());
  }
}
