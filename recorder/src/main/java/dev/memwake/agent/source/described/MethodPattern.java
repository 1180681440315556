package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.Relocations;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Target;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A method in a description, written {@code [Class.]method[:subject]}.
 *
 * @param type null for a method of the handle itself
 * @param subject which of the call's values is the handle. Arguments count from one.
 */
record MethodPattern(@Nullable NamePattern type, NamePattern method, int subject) {
  static final int RECEIVER = 0;
  static final int RESULT = -1;
  static final String CONSTRUCTOR = "<init>";

  private static final String EXAMPLES =
      "a method such as close, Images.open:result or Images.free:1";

  static MethodPattern named(String method) {
    return new MethodPattern(null, new NamePattern(method), RECEIVER);
  }

  /** The prefix goes before the name of a class. */
  static List<MethodPattern> parseAll(KeywordLine words, List<String> texts, String prefix) {
    List<MethodPattern> members = new ArrayList<>();
    for (String text : texts) {
      int colon = text.indexOf(':');
      String name = words.name(colon < 0 ? text : text.substring(0, colon), "*", EXAMPLES);
      int dot = name.lastIndexOf('.');
      String method = name.substring(dot + 1);
      members.add(
          new MethodPattern(
              dot < 0 ? null : new NamePattern(prefix + name.substring(0, dot)),
              new NamePattern(method.equals("new") ? CONSTRUCTOR : method),
              colon < 0 ? RECEIVER : subjectIn(words, text.substring(colon + 1))));
    }
    return members;
  }

  private static int subjectIn(KeywordLine words, String text) {
    if (text.equals("result")) {
      return RESULT;
    }
    if (text.length() != 1 || text.charAt(0) < '1' || text.charAt(0) > '9') {
      throw words.line().refuse("needs result, or an argument's number from 1 to 9, after ':'.");
    }
    return text.charAt(0) - '0';
  }

  boolean isIn(String className) {
    return type != null && type.matches(className);
  }

  boolean isFrame(StackTraceElement frame) {
    return method.matches(frame.getMethodName()) && (type == null || isIn(frame.getClassName()));
  }

  /** Whether it names this method of a class, and the method has such a subject. */
  boolean is(String className, boolean inHandle, Target.Method candidate) {
    return (type == null ? inHandle : isIn(className))
        && method.matches(candidate.name())
        && !candidate.name().startsWith("<")
        && (subject == RECEIVER
            ? !Modifier.isStatic(candidate.access())
            : subject <= candidate.parameters().size());
  }

  /**
   * Refuses the one class that should have this method for handles that it is given, and does not.
   * A handle's own methods are checked at its birth instead, since any ancestor may have them.
   */
  void requireIn(Target target) {
    String name = target.name();
    if (subject != RECEIVER
        && type != null
        && type.matches(name)
        && !Relocations.simpleNameOf(type.text()).contains("*")
        && target.methods().stream()
            .noneMatch(each -> each.canBeHooked() && is(name, false, each))) {
      throw new Target.Mismatch(name + " has no Java method " + method.text() + ":" + subject);
    }
  }

  static @Nullable Object subjectOf(Call call, int subject) {
    return switch (subject) {
      case RECEIVER -> call.self();
      case RESULT -> call.result();
      default -> call.argument(subject - 1);
    };
  }
}
