package dev.memwake.analyzer.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openjdk.jmc.common.IMCStackTrace;

/** Makes JMC's own classes, so that an upgrade which changes them is noticed. */
class SharedFramesTest {
  @Test
  void equalFramesBecomeOneObject() throws ReflectiveOperationException {
    Object first = frame(7, "Interpreted");
    Object other = frame(8, "Interpreted");
    IMCStackTrace later = stack(other, frame(7, "Interpreted"));

    var frames = new SharedFrames();
    frames.share(stack(first));
    frames.share(later);

    assertThat(later.getFrames().get(0)).isSameAs(other);
    assertThat(later.getFrames().get(1)).isSameAs(first);
  }

  @Test
  void leavesFramesWhoseTypesAreStillToBeRead() throws ReflectiveOperationException {
    Object unresolved = new Object();
    Object second = frame(7, unresolved);
    IMCStackTrace stack = stack(frame(7, unresolved), second);

    new SharedFrames().share(stack);

    assertThat(stack.getFrames().get(1) == second).isTrue();
  }

  private static Object frame(int line, Object type) throws ReflectiveOperationException {
    return struct("JfrFrame", Map.of("lineNumber", line, "type", type));
  }

  private static IMCStackTrace stack(Object... frames) throws ReflectiveOperationException {
    return (IMCStackTrace) struct("JfrStackTrace", Map.of("frames", frames));
  }

  private static Object struct(String name, Map<String, Object> values)
      throws ReflectiveOperationException {
    Class<?> type =
        Class.forName("org.openjdk.jmc.flightrecorder.internal.parser.v1.StructTypes$" + name);
    Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    Object struct = constructor.newInstance();
    for (Map.Entry<String, Object> value : values.entrySet()) {
      Field field = type.getField(value.getKey());
      field.setAccessible(true);
      field.set(struct, value.getValue());
    }
    return struct;
  }
}
