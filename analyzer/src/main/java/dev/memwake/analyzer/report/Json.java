package dev.memwake.analyzer.report;

import com.google.gson.stream.JsonWriter;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Labelled;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes the records of {@link Document} and of the model, for scripts or for the page.
 *
 * <p>A component becomes the member of its name, with three exceptions. The members of {@code
 * amount} join those of its record. A trace such as {@code freed} becomes {@code freedAt} and its
 * kin. A duration such as {@code age} becomes {@code ageSeconds}.
 */
final class Json {
  /** The component's members join those of its record. If it is null, there are none. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Inline {}

  /** The component is left out of the report for scripts. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface PageOnly {}

  /** Text that the page has once, in a table. */
  record Frame(String text) {}

  /** Written on one line, since a timeline has hundreds. */
  record Series(List<Long> values) {}

  private static final ClassValue<RecordComponent[]> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected RecordComponent[] computeValue(Class<?> type) {
          return type.getRecordComponents();
        }
      };

  private final JsonWriter out;

  /** Gives a frame's index in the page's table. It is null in the report for scripts. */
  private final @Nullable ToIntFunction<String> frameIndex;

  private Json(JsonWriter out, @Nullable ToIntFunction<String> frameIndex) {
    this.out = out;
    this.frameIndex = frameIndex;
  }

  static void write(Document document, Writer writer) throws IOException {
    var out = new JsonWriter(new Escaping(writer));
    out.setIndent("  ");
    new Json(out, null).value(document);
  }

  /** Angle brackets are escaped, so no text can end the element that holds the result. */
  static String forPage(Page page, ToIntFunction<String> frameIndex) throws IOException {
    var text = new StringWriter();
    var out = new JsonWriter(text);
    out.setHtmlSafe(true);
    new Json(out, frameIndex).value(page);
    return text.toString();
  }

  private void value(@Nullable Object value) throws IOException {
    if (value == null || value.equals(Amount.UNKNOWN)) {
      out.nullValue();
    } else if (value instanceof Frame frame) {
      value(frameIndex == null ? frame.text() : frameIndex.applyAsInt(frame.text()));
    } else if (value instanceof Series series) {
      out.jsonValue(series.values().toString());
    } else if (value instanceof HeldBy heldBy) {
      value(heldBy.steps());
    } else if (value instanceof List<?> list) {
      out.beginArray();
      for (Object element : list) {
        value(element);
      }
      out.endArray();
    } else if (value instanceof Record || value instanceof Map) {
      out.beginObject();
      members(value);
      out.endObject();
    } else {
      scalar(value);
    }
  }

  private void scalar(Object value) throws IOException {
    if (value instanceof Boolean flag) {
      out.value(flag);
    } else if (value instanceof Duration time) {
      scalar(time.toNanos() / 1e9);
    } else if (value instanceof Double decimal) {
      out.value(Math.round(decimal * 1e3) / 1e3);
    } else if (value instanceof Number number) {
      out.value(number);
    } else {
      out.value(text(value));
    }
  }

  private String text(Object value) {
    if (value instanceof Enum<?> constant) {
      Labelled labelled = constant::name;
      return labelled.label();
    }
    return frameIndex == null ? value.toString() : Printable.of(value.toString());
  }

  private void members(@Nullable Object owner) throws IOException {
    if (owner instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        member(text(entry.getKey()), entry.getValue());
      }
    } else if (owner != null) {
      for (RecordComponent component : COMPONENTS.get(owner.getClass())) {
        if (component.isAnnotationPresent(Inline.class) || component.getName().equals("amount")) {
          members(read(component, owner));
        } else if (frameIndex != null || !component.isAnnotationPresent(PageOnly.class)) {
          member(component.getName(), read(component, owner));
        }
      }
    }
  }

  private void member(String name, @Nullable Object value) throws IOException {
    if (value instanceof Trace trace) {
      String via = trace.stack().via();
      member(name + "By", trace.thread());
      member(name + "Via", via == null ? null : new Frame(via));
      member(name + "Through", frames(trace.stack().above()));
      member(name + "At", frames(trace.stack().frames()));
    } else {
      out.name(value instanceof Duration && !name.equals("seconds") ? name + "Seconds" : name);
      value(value);
    }
  }

  static List<Frame> frames(List<String> texts) {
    return texts.stream().map(Frame::new).toList();
  }

  private static @Nullable Object read(RecordComponent component, Object owner) {
    try {
      return component.getAccessor().invoke(owner);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(component + " cannot be read", e);
    }
  }

  /** JSON lets C1 controls and direction marks through, and it is often read on a terminal. */
  private static final class Escaping extends FilterWriter {
    Escaping(Writer out) {
      super(out);
    }

    @Override
    public void write(String text, int offset, int length) throws IOException {
      String part = text.substring(offset, offset + length);
      // Gson escapes the newlines in values, so one that arrives here is its own layout.
      out.write(part.equals("\n") ? part : Printable.of(part));
    }
  }
}
