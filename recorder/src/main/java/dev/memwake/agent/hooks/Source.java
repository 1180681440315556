package dev.memwake.agent.hooks;

import java.util.Optional;

/** One way in which blocks come to be. It tells the ledger of their births, releases and uses. */
public interface Source {
  /** The {@code source} of its blocks in reports. */
  String name();

  /** Asks for hooks. It runs once, at start-up, and must load none of the application's classes. */
  void install(SourceContext context) throws ReflectiveOperationException;

  /** A source in the JDK has one, and is switched off if it fails. */
  default Optional<SelfTestCase> selfTest(SourceContext context) {
    return Optional.empty();
  }
}
