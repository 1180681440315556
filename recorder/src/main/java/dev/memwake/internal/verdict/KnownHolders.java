package dev.memwake.internal.verdict;

import dev.memwake.format.TextLine;
import dev.memwake.internal.search.SearchContext;
import dev.memwake.internal.search.SearchContext.Landmark;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields whose purpose is known: from the shipped file, the user's, and the words for a pool.
 */
public final class KnownHolders implements SearchContext.Landmarks {
  private static final String SHIPPED = "shipped.holders";

  private final Map<String, Kind> ofUser;
  private volatile @Nullable Map<String, Kind> shipped;

  /** What a field is for. Each is a keyword of the file. */
  enum Kind {
    /** Each object that has it is a holder of its own, and releases what it has when it closes. */
    CONNECTION,
    /** It leads from a connection to what all connections share. */
    SHARED,
    /** What waits in it is taken out in its turn. */
    QUEUE,
    /** What waits in it may be periodic, and so never leave. */
    TIMER,
    /** It has one element for each variable or bean. */
    VARIABLES,
    POOL
  }

  /** Linked on first use, since most programs never need them. */
  private static final class Words {
    static final Pattern BOUNDARY =
        Pattern.compile("[_$\\d]+|(?<=\\p{Ll})(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");
    static final Pattern SPARE =
        Pattern.compile(
            "pools?|pooled|idle|free|freelists?|spares?|recycle[dr]?|available|reusable");
    static final Pattern LENT =
        Pattern.compile(
            "leased?|leases|use|used|active|busy|borrowed|acquired|taken|out|outstanding|lent|pending");
    static final Pattern NAME =
        Pattern.compile("[\\p{L}_$][\\p{L}\\d_$]*(\\.[\\p{L}_$][\\p{L}\\d_$]*)*");
  }

  /**
   * Reads the user's file, if there is one.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public KnownHolders(@Nullable String file) {
    this.ofUser = file == null ? Map.of() : parse(TextLine.readAll(Path.of(file), "holders file"));
  }

  @Override
  public Landmark of(Class<?> declaring, String field) {
    Kind kind = kindOf(declaring, field);
    if (kind == null) {
      return Landmark.NONE;
    }
    return switch (kind) {
      case CONNECTION -> Landmark.HOLDER;
      case SHARED -> Landmark.SHARED;
      case QUEUE, TIMER -> Landmark.DETOUR;
      case VARIABLES, POOL -> Landmark.SHOWN;
    };
  }

  /**
   * A line for the field comes before one for all its class's fields, and the user's before ours.
   */
  @Nullable Kind kindOf(Class<?> declaring, String field) {
    String name = declaring.getName();
    String simpleName = simpleNameOf(declaring);
    Kind kind = ofUser.isEmpty() ? null : find(ofUser, name, field);
    if (kind == null && !ofUser.isEmpty()) {
      kind = find(ofUser, simpleName, field);
    }
    return kind == null ? find(shipped(), simpleName, field) : kind;
  }

  /** Whether a whole word of the field's name, or of its class's, says that it waits for reuse. */
  static boolean namesAPool(Class<?> declaring, String field) {
    List<String> ofField = wordsOf(field);
    List<String> ofClass = wordsOf(simpleNameOf(declaring));
    boolean inPool = ofClass.contains("pool") && !ofClass.contains("thread");
    return (inPool || ofField.stream().anyMatch(Words.SPARE.asMatchPredicate()))
        && ofField.stream().noneMatch(Words.LENT.asMatchPredicate());
  }

  private Map<String, Kind> shipped() {
    Map<String, Kind> known = shipped;
    if (known == null) {
      known = parse(TextLine.readResource(KnownHolders.class, SHIPPED));
      shipped = known;
    }
    return known;
  }

  private static @Nullable Kind find(Map<String, Kind> kinds, String className, String field) {
    Kind kind = kinds.get(className + "." + field);
    return kind == null ? kinds.get(className) : kind;
  }

  private static Map<String, Kind> parse(List<TextLine> lines) {
    Map<String, Kind> kinds = new HashMap<>();
    for (TextLine line : lines) {
      String[] words = line.text().split(" +", -1);
      Kind kind =
          Stream.of(Kind.values())
              .filter(each -> each.name().equalsIgnoreCase(words[0]))
              .findFirst()
              .orElseThrow(
                  () ->
                      line.refuse(
                          "must start with pool, queue, connection, timer, variables or shared."));
      List<String> names = Arrays.asList(words).subList(1, words.length);
      if (names.isEmpty() || !names.stream().allMatch(Words.NAME.asMatchPredicate())) {
        throw line.refuse("must go on with classes or fields, such as com.acme.Buffers.spare.");
      }
      names.forEach(name -> kinds.put(name, kind));
    }
    return kinds;
  }

  private static List<String> wordsOf(String name) {
    return Words.BOUNDARY.splitAsStream(name).map(word -> word.toLowerCase(Locale.ROOT)).toList();
  }

  private static String simpleNameOf(Class<?> type) {
    return type.getName().substring(type.getName().lastIndexOf('.') + 1);
  }
}
