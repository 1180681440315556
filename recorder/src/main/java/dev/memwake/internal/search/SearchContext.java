package dev.memwake.internal.search;

import dev.memwake.internal.stack.FrameRules;
import org.jspecify.annotations.Nullable;

/** What every search needs to know of the program. Only the agent has one. */
public record SearchContext(Classes classes, FrameRules rules, Landmarks landmarks) {
  /** The program's classes. */
  public interface Classes {
    /** Separates names and descriptors in {@link #fieldsOf}, since neither can contain it. */
    String SEPARATOR = ".";

    Class<?>[] loaded();

    /**
     * The name and the descriptor of each reference or {@code long} field that a class declares.
     * Null if they were not noted.
     */
    @Nullable String fieldsOf(Class<?> type);
  }

  /** Says which fields are more than a way to the next object. */
  public interface Landmarks {
    Landmark of(Class<?> declaring, String field);
  }

  /** How a search treats a field. */
  public enum Landmark {
    NONE,
    /** A path always shows it, even among the inner nodes of a collection. */
    SHOWN,
    /**
     * It is shown, and a path that avoids it is preferred, since what lies behind it is on its way.
     */
    DETOUR,
    /** The same, and each object that has it is a holder of its own, as a connection is. */
    HOLDER,
    /** It leads out of such a holder, to what they all share. */
    SHARED
  }
}
