package dev.memwake.agent.source.handles;

import dev.memwake.agent.runtime.Source;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The sources of this package. */
public final class HandleSources {
  private HandleSources() {}

  /** Throws an IllegalArgumentException with a message for the user if their file is bad. */
  public static List<Source> all() {
    List<Source> sources =
        new ArrayList<>(
            List.of(new ArrowSource(), new RocksDbSource(), new JnaSource(), new LwjglSource()));
    for (Section section : HandlesFile.shipped()) {
      sources.add(new DescribedSource(section, true));
    }
    for (Section section : usersOwn(Recorder.get().settings())) {
      sources.add(new DescribedSource(section, false));
    }
    return sources;
  }

  private static List<Section> usersOwn(Settings settings) {
    List<Section> sections = new ArrayList<>();
    if (settings.handles() != null) {
      sections.addAll(HandlesFile.read(Path.of(settings.handles())));
    }
    if (!settings.zombies().isEmpty()) {
      sections.add(Section.ofCloseables(settings.zombies()));
    }
    return sections;
  }
}
