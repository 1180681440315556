package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The source that one section of a handles file makes. */
public final class DescribedSource implements Source {
  private final Section section;

  /** It comes with Memwake, so it is no surprise if it matches nothing. */
  private final boolean shipped;

  private DescribedSource(Section section, boolean shipped) {
    this.section = section;
    this.shipped = shipped;
  }

  /** Throws an IllegalArgumentException with a message for the user if their file is bad. */
  public static List<Source> all(Settings settings) {
    List<Source> sources = new ArrayList<>();
    for (Section section : HandlesFile.shipped()) {
      sources.add(new DescribedSource(section, true));
    }
    if (settings.handles() != null) {
      for (Section section : HandlesFile.read(Path.of(settings.handles()))) {
        sources.add(new DescribedSource(section, false));
      }
    }
    if (!settings.zombies().isEmpty()) {
      sources.add(new DescribedSource(Section.ofCloseables(settings.zombies()), false));
    }
    return sources;
  }

  @Override
  public String name() {
    return section.source();
  }

  @Override
  public void install(SourceContext context) {
    UnmatchedPatterns unmatched =
        new UnmatchedPatterns(context.ledger(), shipped ? List.of() : section.descriptions());
    HookedReleases releases = new HookedReleases(context.ledger());
    NamePattern library = section.library();
    if (library == null) {
      Subtypes subtypes = new Subtypes(context, section, unmatched, releases);
      context.classes().hookEach(subtypes::mayHook, subtypes::hook);
    } else {
      boolean checksReads = !section.nativeFields().isEmpty();
      HandleHooks hooks = new HandleHooks(context, section, releases, type -> {});
      context
          .stacks()
          .rules()
          .addAllocator(library::matches, name -> library.matches(name) && !naming(name).isEmpty());
      context
          .classes()
          .hookEach(
              name ->
                  library.matches(name)
                      && (checksReads || !naming(name).isEmpty() || section.hasMethodsIn(name)),
              type -> hookNamed(type, hooks, unmatched));
    }
    if (!shipped) {
      context.recorder().link().ifPresent(link -> link.atRecordingEnd(unmatched::report));
      context.recorder().link().ifPresent(link -> link.atRecordingEnd(releases::reportWaiting));
    }
  }

  @Override
  public Optional<SelfTestCase> selfTest(SourceContext context) {
    return shipped ? JdkSelfTests.of(name()) : Optional.empty();
  }

  private void hookNamed(Target type, HandleHooks hooks, UnmatchedPatterns unmatched) {
    List<Description> matching = naming(type.name());
    hooks.hookConstructors(type, matching);
    hooks.hookMethods(type, !matching.isEmpty());
    unmatched.strikeOff(matching, List.of(type.name()));
  }

  private List<Description> naming(String className) {
    List<Description> matching = new ArrayList<>();
    for (Description description : section.descriptions()) {
      if (NamePattern.anyMatches(description.types, className)) {
        matching.add(description);
      }
    }
    return matching;
  }
}
