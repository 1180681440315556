package dev.memwake.analyzer.report;

import com.google.gson.stream.JsonWriter;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Labelled;
import java.io.IOException;
import java.io.Writer;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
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

  /** What reflection says of a record's component, which is too slow to ask for each value. */
  private record Member(String name, Method accessor, boolean inline, boolean pageOnly) {
    static Member of(RecordComponent component) {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      return new Member(
          component.getName(),
          accessor,
          component.isAnnotationPresent(Inline.class) || component.getName().equals("amount"),
          component.isAnnotationPresent(PageOnly.class));
    }

    @Nullable Object read(Object owner) {
      try {
        return accessor.invoke(owner);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(accessor + " cannot be read", e);
      }
    }
  }

  private static final ClassValue<List<Member>> MEMBERS =
      new ClassValue<>() {
        @Override
        protected List<Member> computeValue(Class<?> type) {
          return Stream.of(type.getRecordComponents()).map(Member::of).toList();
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
    var out = new JsonWriter(new Gathering(writer));
    out.setIndent("  ");
    new Json(out, null).value(document);
    out.flush();
  }

  /** Angle brackets are escaped, so no text can end the element that holds the result. */
  static void writeForPage(Page page, ToIntFunction<String> frameIndex, Writer writer)
      throws IOException {
    var out = new JsonWriter(new Gathering(writer));
    out.setHtmlSafe(true);
    new Json(out, frameIndex).value(page);
    out.flush();
  }

  private void value(@Nullable Object value) throws IOException {
    if (value == null || value.equals(Amount.UNKNOWN)) {
      out.nullValue();
    } else if (value instanceof Frame frame) {
      value(frameIndex == null ? frame.text() : frameIndex.applyAsInt(frame.text()));
    } else if (value instanceof Series series) {
      out.jsonValue(series.values().toString().replace(Long.toString(Amount.UNKNOWN), "null"));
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
      for (Member member : MEMBERS.get(owner.getClass())) {
        if (member.inline()) {
          members(member.read(owner));
        } else if (frameIndex != null || !member.pageOnly()) {
          member(member.name(), member.read(owner));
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

  /**
   * Gathers Gson's many small writes, each of which would take a lock. It also escapes the C1
   * controls and direction marks that JSON lets through, since JSON is often read on a terminal.
   */
  private static final class Gathering extends Writer {
    private static final int ENOUGH = 1 << 13;

    private final StringBuilder gathered = new StringBuilder();
    private final Writer out;

    Gathering(Writer out) {
      this.out = out;
    }

    @Override
    public void write(int punctuation) {
      gathered.append((char) punctuation);
    }

    @Override
    public void write(String text, int offset, int length) throws IOException {
      String part = text.substring(offset, offset + length);
      // Gson escapes the newlines in values, so one that arrives here is its own layout.
      gathered.append(part.equals("\n") ? part : Printable.of(part));
      if (gathered.length() >= ENOUGH) {
        flush();
      }
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
      write(new String(text, offset, length));
    }

    @Override
    public void flush() throws IOException {
      out.write(gathered.toString());
      gathered.setLength(0);
    }

    @Override
    public void close() throws IOException {
      flush();
    }
  }
}
