package dev.memwake.analyzer.report;

import com.google.gson.stream.JsonWriter;
import dev.memwake.analyzer.model.Amount;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The few JSON shapes that the report repeats. */
final class Json {
  /** Writes the members of one object. */
  interface Members<T> {
    void write(T value) throws IOException;
  }

  private final JsonWriter out;

  Json(Writer writer) {
    out = new JsonWriter(new Escaping(writer));
    out.setIndent("  ");
  }

  <T> void object(@Nullable T value, Members<T> members) throws IOException {
    if (value == null) {
      out.nullValue();
    } else {
      out.beginObject();
      members.write(value);
      out.endObject();
    }
  }

  <T> void object(String name, @Nullable T value, Members<T> members) throws IOException {
    out.name(name);
    object(value, members);
  }

  <T> void objects(String name, List<T> values, Members<T> members) throws IOException {
    out.name(name).beginArray();
    for (T value : values) {
      object(value, members);
    }
    out.endArray();
  }

  void texts(String name, @Nullable List<String> values) throws IOException {
    if (values == null) {
      out.name(name).nullValue();
      return;
    }
    out.name(name).beginArray();
    for (String value : values) {
      out.value(value);
    }
    out.endArray();
  }

  /** On one line, since a timeline has hundreds. */
  void numbers(String name, List<Long> values) throws IOException {
    out.name(name).jsonValue(values.toString());
  }

  void text(String name, @Nullable String value) throws IOException {
    out.name(name).value(value);
  }

  void flag(String name, boolean value) throws IOException {
    out.name(name).value(value);
  }

  /** Writes {@link Amount#UNKNOWN} as null. */
  void number(String name, long value) throws IOException {
    out.name(name).value(value == Amount.UNKNOWN ? null : Long.valueOf(value));
  }

  void decimal(String name, double value) throws IOException {
    out.name(name).value(Math.round(value * 1e3) / 1e3);
  }

  void seconds(String name, Duration value) throws IOException {
    decimal(name, value.toNanos() / 1e9);
  }

  void amount(Amount amount) throws IOException {
    number("blocks", amount.blocks());
    number("bytes", amount.bytes());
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
