package dev.memwake.internal.verdict;

import dev.memwake.format.HeldBy;
import dev.memwake.internal.search.Edge;
import dev.memwake.internal.search.ReferencePath;
import dev.memwake.internal.search.ReferencePath.Root;
import dev.memwake.internal.stack.OwnCode;
import dev.memwake.internal.verdict.KnownHolders.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a reference path says of the blocks at its end.
 *
 * @param pile the path as far as the program's last collection, or else a library's, whatever wraps
 *     each block in there
 * @param own whether that collection is the program's, or the last field if there is none
 * @param connection whether it ends inside a connection, an event loop, a queue or a timer
 * @param fieldsPastConnection how many fields of other projects' classes lie between that and the
 *     blocks
 * @param purpose what its last collection is known or named to be for, if anything
 */
record Holder(
    Root root,
    HeldBy path,
    List<String> pile,
    Container container,
    boolean own,
    boolean connection,
    int fieldsPastConnection,
    Purpose purpose) {
  /** The last collection on a path. */
  enum Container {
    /** Fields alone, which may be those of a linked structure. */
    NONE,
    /** Thread-locals, or a container's beans. */
    VARIABLES,
    OWN_COLLECTION,
    LIBRARY_COLLECTION
  }

  enum Purpose {
    UNKNOWN,
    POOL,
    /** Its blocks wait their turn, in a queue or inside a library's part of a connection. */
    QUEUE
  }

  static Holder at(ReferencePath path, KnownHolders known) {
    Reader reader = new Reader();
    for (Edge edge : path.edges()) {
      reader.read(edge, edge.name().isEmpty() ? null : known.kindOf(edge.declaring(), edge.name()));
    }
    reader.end();
    HeldBy heldBy = path.describe();
    List<String> steps = heldBy.steps();
    return new Holder(
        path.root(),
        heldBy,
        steps.subList(
            0, steps.size() - (reader.container == Container.NONE ? 0 : reader.stepsPastPile)),
        reader.container,
        reader.container == Container.NONE
            ? reader.field != null && reader.field.isOwn()
            : reader.container == Container.OWN_COLLECTION,
        reader.connection || path.root() == Root.CLOSING,
        reader.fieldsPastConnection,
        reader.purpose);
  }

  /** False for a running method's variable and for untracked memory, which may be work in hand. */
  boolean isCertain() {
    return root != Root.LOCAL && root != Root.NATIVE_MEMORY;
  }

  /** Goes along a path, where each known field and each collection revises what came before. */
  private static final class Reader {
    Container container = Container.NONE;
    Purpose purpose = Purpose.UNKNOWN;
    boolean connection;
    @Nullable Edge field;
    int stepsPastPile;
    int fieldsPastConnection;
    private boolean pileIsOwn;
    private String connectionsProject = "";
    private @Nullable Kind lastKnown;
    private @Nullable Kind fieldKind;
    private boolean namedAPool;

    void read(Edge edge, @Nullable Kind kind) {
      measure(edge, kind);
      if (kind != null) {
        lastKnown = kind;
        switch (kind) {
          case CONNECTION, QUEUE -> {
            connection = true;
            purpose = Purpose.QUEUE;
          }
          case TIMER, SHARED -> {
            connection = kind == Kind.TIMER;
            purpose = Purpose.UNKNOWN;
          }
          case POOL -> purpose = Purpose.POOL;
          case VARIABLES -> {}
        }
      }
      if (!edge.entersCollection()) {
        field = edge;
        fieldKind = kind;
        namedAPool |= kind == null && KnownHolders.namesAPool(edge.declaring(), edge.name());
      } else if (fieldKind == Kind.VARIABLES) {
        container = Container.VARIABLES;
      } else {
        enterCollection();
      }
      if (edge.entersCollection() && (container == Container.OWN_COLLECTION || !pileIsOwn)) {
        pileIsOwn = container == Container.OWN_COLLECTION;
        stepsPastPile = 0;
      }
    }

    private void measure(Edge edge, @Nullable Kind kind) {
      // An array's elements are shown as a suffix of the field before them.
      stepsPastPile += edge.name().isEmpty() ? 0 : 1;
      String project = OwnCode.rootOf(edge.declaring().getName());
      if (kind == Kind.CONNECTION || kind == Kind.QUEUE || kind == Kind.TIMER) {
        connectionsProject = project;
        fieldsPastConnection = 0;
      } else if (!edge.entersCollection()
          && edge.declaring().getClassLoader() != null
          && !project.equals(connectionsProject)) {
        fieldsPastConnection++;
      }
    }

    /** A linked structure, such as a free list, has no one field that names it. */
    void end() {
      if (container == Container.NONE && namedAPool) {
        purpose = Purpose.POOL;
      }
    }

    private void enterCollection() {
      Edge owner = field;
      boolean own = owner == null || owner.isOwn();
      container = own ? Container.OWN_COLLECTION : Container.LIBRARY_COLLECTION;
      if (owner != null
          && fieldKind == null
          && KnownHolders.namesAPool(owner.declaring(), owner.name())) {
        purpose = Purpose.POOL;
      } else if (own
          && fieldKind == null
          && lastKnown == Kind.CONNECTION
          && purpose == Purpose.QUEUE) {
        // A library releases what it keeps for a connection. A handler may not.
        purpose = Purpose.UNKNOWN;
      }
    }
  }
}
