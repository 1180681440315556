package dev.memwake.agent.source.handles;

import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.Target;
import java.util.ArrayList;
import java.util.List;

/**
 * The source that one section of a handles file makes.
 *
 * @param shipped whether it comes with Memwake, so that it is no surprise if it matches nothing
 */
record DescribedSource(Section section, boolean shipped) implements Source {
  @Override
  public String name() {
    return section.source();
  }

  @Override
  public void install(SourceContext context) {
    Unmatched unmatched =
        new Unmatched(context.ledger(), shipped ? List.of() : section.descriptions());
    NamePattern library = section.library();
    if (library == null) {
      Subtypes subtypes = new Subtypes(context, section, unmatched);
      context.hookEach(subtypes::mayHook, subtypes::hook);
    } else {
      HandleHooks hooks = new HandleHooks(context, section, type -> {});
      context.frameRules().addAllocator(library::matches);
      context.hookEach(
          name -> library.matches(name) && (!naming(name).isEmpty() || section.hasMethodsIn(name)),
          type -> hookNamed(type, hooks, unmatched));
    }
    if (shipped) {
      JdkProofs.add(context);
    } else {
      context.recorder().link().ifPresent(link -> link.atRecordingEnd(unmatched::report));
    }
  }

  private void hookNamed(Target type, HandleHooks hooks, Unmatched unmatched) {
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
