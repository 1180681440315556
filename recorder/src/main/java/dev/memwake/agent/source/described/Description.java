package dev.memwake.agent.source.described;

import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a handles file says of one kind of handle. {@code docs/handles.md} explains each line. */
final class Description {
  private static final String KEYWORDS =
      "source, library, handle, made-by, released-by, counted-by, given-up-by, used-by, legal,"
          + " illegal, native-field, size, only-if, owner, has-cleaner, parent, owned-by,"
          + " closed-with and retains";

  final List<NamePattern> types;
  final List<MethodPattern> makers = new ArrayList<>();
  final List<MethodPattern> releasers = new ArrayList<>();
  final List<MethodPattern> counters = new ArrayList<>();
  final List<MethodPattern> givers = new ArrayList<>();
  final List<MethodPattern> uses = new ArrayList<>();
  final List<String> sizeFactors = new ArrayList<>();
  private final List<NamePattern> legal = new ArrayList<>();
  private final List<NamePattern> illegal = new ArrayList<>();
  private final List<OwnerRule> owners = new ArrayList<>();

  /** With no release named, only an {@code AutoCloseable} is a handle. */
  final boolean needsAutoCloseable;

  // Written only by the constructor, line by line.
  @Nullable String condition;
  Point.@Nullable Read nativeField;

  /** A path of fields, or a colon and the number of one of its maker's arguments. */
  @Nullable String parent;

  @Nullable String ownedBy;
  @Nullable String closedWith;
  @Nullable String retains;
  boolean hasCleaner;

  /** An {@code owner} line. With no condition, it holds for every handle. */
  private record OwnerRule(Ownership ownership, boolean ifIndirect, List<MethodPattern> under) {
    boolean holds(Stack stack, boolean indirect) {
      if (under.isEmpty()) {
        return indirect || !ifIndirect;
      }
      return stack.frames().stream()
          .limit(stack.siteDepth() + 1L)
          .anyMatch(frame -> under.stream().anyMatch(member -> member.isFrame(frame)));
    }
  }

  /** The prefix goes before the name of each class in the lines. */
  Description(List<NamePattern> types, List<KeywordLine> lines, String prefix) {
    this.types = types;
    for (KeywordLine words : lines) {
      read(words, prefix);
    }
    if (makers.isEmpty()) {
      makers.add(MethodPattern.named(MethodPattern.CONSTRUCTOR));
    }
    needsAutoCloseable = releasers.isEmpty() && counters.isEmpty();
    if (needsAutoCloseable) {
      releasers.add(MethodPattern.named("close"));
    }
  }

  /** Whether a class with these names among its own and its supertypes' is such a handle. */
  boolean covers(Collection<String> lineage) {
    return (!needsAutoCloseable || lineage.contains(AutoCloseable.class.getName()))
        && lineage.stream().anyMatch(name -> NamePattern.anyMatches(types, name));
  }

  boolean isConstructed() {
    return makers.stream()
        .anyMatch(maker -> maker.method().text().equals(MethodPattern.CONSTRUCTOR));
  }

  boolean isReleasedAsArgument() {
    return Stream.concat(releasers.stream(), counters.stream())
        .anyMatch(method -> method.subject() != MethodPattern.RECEIVER);
  }

  boolean readsFields() {
    return !sizeFactors.isEmpty()
        || Stream.of(condition, parent, ownedBy, closedWith, retains).anyMatch(Objects::nonNull);
  }

  List<MethodPattern> members() {
    List<MethodPattern> all = new ArrayList<>(makers);
    all.addAll(releasers);
    all.addAll(counters);
    all.addAll(givers);
    all.addAll(uses);
    return all;
  }

  boolean isLegal(Target.Method method) {
    return NamePattern.anyMatches(legal, method.name()) && !isIllegal(method);
  }

  boolean isIllegal(Target.Method method) {
    return NamePattern.anyMatches(illegal, method.name());
  }

  /**
   * Whether any call of the method is a fault once the handle or its parent is released. With a
   * native field, it is as a rule the read of that field which counts instead.
   */
  boolean forbids(Target.Method method) {
    String name = method.name();
    return isIllegal(method)
        || !(nativeField != null
            || isLegal(method)
            || ZombieCalls.isAlwaysLegal(method)
            || Stream.of(makers, releasers, counters, givers)
                .flatMap(List::stream)
                .anyMatch(m -> m.subject() == MethodPattern.RECEIVER && m.method().matches(name)));
  }

  /**
   * Who is to release one that is born on this stack.
   *
   * @param indirect whether other code than the program's own asked for it
   */
  Ownership ownershipAt(Stack stack, boolean indirect) {
    for (OwnerRule rule : owners) {
      if (rule.holds(stack, indirect)) {
        return rule.ownership();
      }
    }
    return Ownership.PROGRAM;
  }

  private void read(KeywordLine words, String prefix) {
    switch (words.keyword()) {
      case "made-by" ->
          makers.addAll(MethodPattern.parseAll(words, words.some("a method"), prefix));
      case "released-by" -> releasers.addAll(methodsGiven(words, prefix));
      case "counted-by" -> counters.addAll(methodsGiven(words, prefix));
      case "given-up-by" -> givers.addAll(methodsGiven(words, prefix));
      case "used-by" -> uses.addAll(methodsGiven(words, prefix));
      case "legal" -> legal.addAll(methodNames(words));
      case "illegal" -> illegal.addAll(methodNames(words));
      case "size" -> readSize(words);
      case "only-if" -> condition = path(words, words.one("a field"));
      case "native-field" -> nativeField = nativeFieldIn(words);
      case "parent" -> parent = parentIn(words);
      case "owned-by" -> ownedBy = path(words, words.one("the field that has its owner"));
      case "closed-with" -> closedWith = path(words, words.one("the field that has its owner"));
      case "retains" -> retains = path(words, words.one("the field that has what it retains"));
      case "owner" -> owners.add(ownerRule(words, prefix));
      case "has-cleaner" -> {
        if (!words.rest().isEmpty()) {
          throw words.line().refuse("takes nothing after its first word.");
        }
        hasCleaner = true;
      }
      default -> throw words.line().refuse("starts with none of " + KEYWORDS + ".");
    }
  }

  /** Methods that are given a handle that exists already. */
  private static List<MethodPattern> methodsGiven(KeywordLine words, String prefix) {
    List<MethodPattern> members = MethodPattern.parseAll(words, words.some("a method"), prefix);
    for (MethodPattern member : members) {
      if (member.subject() == MethodPattern.RESULT
          || member.method().text().equals(MethodPattern.CONSTRUCTOR)) {
        throw words.line().refuse("has new or :result, which only made-by takes.");
      }
    }
    return members;
  }

  private static List<NamePattern> methodNames(KeywordLine words) {
    List<NamePattern> names = new ArrayList<>();
    for (String name : words.some("the name of a method")) {
      if (name.contains(".")) {
        throw words.line().refuse("takes the names of methods, without their class.");
      }
      names.add(new NamePattern(words.name(name, "*", "the name of a method, such as getName")));
    }
    return names;
  }

  private void readSize(KeywordLine words) {
    sizeFactors.clear();
    for (String factor : String.join(" ", words.some("a field")).split("\\*", -1)) {
      String text = path(words, factor.strip());
      if (Character.isDigit(text.charAt(0)) && !text.matches("\\d{1,18}")) {
        throw words.line().refuse("has '" + text + "', which is not a whole number.");
      }
      sizeFactors.add(text);
    }
  }

  private static Point.Read nativeFieldIn(KeywordLine words) {
    List<String> names = words.some("the name of a field");
    if (names.size() > 2 || String.join("", names).contains(".")) {
      throw words
          .line()
          .refuse("takes the name of one field, and that of its getter if it has one.");
    }
    return new Point.Read(
        words.name(names.get(0), "", "the name of a field"),
        names.size() == 1 ? "" : words.name(names.get(1), "", "the name of a getter"));
  }

  private static String parentIn(KeywordLine words) {
    String text = words.one("the field that has its parent, or an argument such as :1");
    return text.matches(":[1-9]") ? text : path(words, text);
  }

  private static String path(KeywordLine words, String text) {
    words.name(text.replace("()", ""), "", "a field or a getter, such as info.bytes or size()");
    return text;
  }

  private static OwnerRule ownerRule(KeywordLine words, String prefix) {
    List<String> rest = words.some("program, library or gc");
    Ownership ownership =
        switch (rest.get(0)) {
          case "program" -> Ownership.PROGRAM;
          case "library" -> Ownership.LIBRARY;
          case "gc" -> Ownership.GC;
          default -> throw words.line().refuse("needs program, library or gc.");
        };
    if (rest.size() == 1 || (rest.size() == 2 && rest.get(1).equals("if-indirect"))) {
      return new OwnerRule(ownership, rest.size() == 2, List.of());
    }
    if (rest.size() == 2 || !rest.get(1).equals("if-under")) {
      throw words.line().refuse("can go on only with if-indirect, or with if-under and methods.");
    }
    return new OwnerRule(
        ownership, false, MethodPattern.parseAll(words, rest.subList(2, rest.size()), prefix));
  }
}
