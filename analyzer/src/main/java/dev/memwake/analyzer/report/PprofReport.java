package dev.memwake.analyzer.report;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.StackUsage;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.format.Frames;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;

/**
 * A gzipped heap profile in pprof's {@code profile.proto}. Each sample has the label {@code
 * source}, and one of live blocks has {@code state} and {@code reason} too.
 */
public final class PprofReport {
  private static final Pattern LINE = Pattern.compile(":(\\d{1,9})\\)$");

  // The numbers of the fields of Profile.
  private static final int SAMPLE_TYPE = 1;
  private static final int SAMPLE = 2;
  private static final int MAPPING = 3;
  private static final int LOCATION = 4;
  private static final int FUNCTION = 5;
  private static final int STRING_TABLE = 6;
  private static final int TIME_NANOS = 9;
  private static final int DURATION_NANOS = 10;
  private static final int PERIOD_TYPE = 11;
  private static final int COMMENT = 13;
  private static final int DEFAULT_SAMPLE_TYPE = 14;

  private final CodedOutputStream profile;
  private final Map<String, Integer> strings = new LinkedHashMap<>(Map.of("", 0));
  private final Map<String, Integer> locations = new HashMap<>();
  private final Map<List<String>, Integer> functions = new HashMap<>();

  private interface Fields {
    void writeTo(CodedOutputStream message) throws IOException;
  }

  private PprofReport(CodedOutputStream profile) {
    this.profile = profile;
  }

  public static void write(Analysis analysis, OutputStream out) throws IOException {
    GZIPOutputStream zipped = new GZIPOutputStream(out);
    CodedOutputStream profile = CodedOutputStream.newInstance(zipped);
    new PprofReport(profile).write(analysis);
    profile.flush();
    zipped.finish();
  }

  private void write(Analysis analysis) throws IOException {
    // In the order of Go's heap profiles, which some readers rely on.
    profile.writeBytes(SAMPLE_TYPE, valueType("alloc_objects", "count"));
    profile.writeBytes(SAMPLE_TYPE, valueType("alloc_space", "bytes"));
    profile.writeBytes(SAMPLE_TYPE, valueType("inuse_objects", "count"));
    profile.writeBytes(SAMPLE_TYPE, valueType("inuse_space", "bytes"));
    profile.writeBytes(PERIOD_TYPE, valueType("space", "bytes"));
    profile.writeInt64(DEFAULT_SAMPLE_TYPE, string("inuse_space"));
    profile.writeInt64(TIME_NANOS, analysis.start().toEpochMilli() * 1_000_000);
    profile.writeInt64(DURATION_NANOS, analysis.duration().toNanos());
    profile.writeBytes(MAPPING, symbolizedMapping());
    for (StackUsage usage : analysis.stacks()) {
      List<String> frames = orSite(usage.stack().whole(), usage.site());
      sample(frames, usage.allocated(), Amount.NONE, List.of(label("source", usage.source())));
    }
    for (LiveSite row : analysis.live()) {
      List<ByteString> labels =
          List.of(
              label("source", row.source()),
              label("state", row.state().label()),
              label("reason", row.reason()));
      for (LiveSite.Share share : row.shares()) {
        Trace trace = share.handled().known() ? share.handled() : share.allocated();
        sample(orSite(trace.stack().whole(), row.site()), Amount.NONE, share.amount(), labels);
      }
    }
    for (Gap gap : analysis.gaps()) {
      profile.writeInt64(COMMENT, string(gap.message()));
    }
    for (String text : strings.keySet()) {
      profile.writeString(STRING_TABLE, text);
    }
  }

  private static List<String> orSite(List<String> frames, String site) {
    return frames.isEmpty() ? List.of(site) : frames;
  }

  private void sample(List<String> frames, Amount allocated, Amount live, List<ByteString> labels)
      throws IOException {
    List<Integer> ids = new ArrayList<>();
    for (String frame : frames) {
      ids.add(location(frame));
    }
    long[] values = {allocated.blocks(), allocated.knownBytes(), live.blocks(), live.knownBytes()};
    profile.writeBytes(
        SAMPLE,
        message(
            sample -> {
              for (int id : ids) {
                sample.writeUInt64(1, id);
              }
              for (long value : values) {
                sample.writeInt64(2, value);
              }
              for (ByteString label : labels) {
                sample.writeBytes(3, label);
              }
            }));
  }

  private int location(String frame) throws IOException {
    Integer known = locations.get(frame);
    if (known != null) {
      return known;
    }
    int id = locations.size() + 1;
    locations.put(frame, id);
    Matcher number = LINE.matcher(frame);
    ByteString line = numbers(function(frame), number.find() ? Long.parseLong(number.group(1)) : 0);
    profile.writeBytes(
        LOCATION,
        message(
            location -> {
              location.writeUInt64(1, id);
              location.writeUInt64(2, 1); // mapping_id
              location.writeBytes(4, line);
            }));
    return id;
  }

  /** Its name has no number of a lambda's or a proxy's, so that the profiles of a fleet merge. */
  private int function(String frame) throws IOException {
    String name = Frames.stable(Frames.method(frame));
    List<String> key = List.of(name, Frames.file(frame));
    Integer known = functions.get(key);
    if (known != null) {
      return known;
    }
    int id = functions.size() + 1;
    functions.put(key, id);
    // With a system name that equals the name, pprof would cut <init> off as a C++ template.
    profile.writeBytes(FUNCTION, numbers(id, string(name), 0, string(key.get(1))));
    return id;
  }

  /** It says that the profile has its functions, files and lines, so pprof seeks no binary. */
  private ByteString symbolizedMapping() throws IOException {
    return numbers(1, 0, 0, 0, string("jvm"), 0, 1, 1, 1);
  }

  private ByteString valueType(String type, String unit) throws IOException {
    return numbers(string(type), string(unit));
  }

  private ByteString label(String key, String value) throws IOException {
    return numbers(string(key), string(value));
  }

  private int string(String text) {
    return strings.computeIfAbsent(Printable.of(text), unused -> strings.size());
  }

  /** A message whose fields 1, 2 and so on are these numbers. */
  private static ByteString numbers(long... values) throws IOException {
    return message(
        message -> {
          for (int index = 0; index < values.length; index++) {
            message.writeInt64(index + 1, values[index]);
          }
        });
  }

  private static ByteString message(Fields fields) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream message = CodedOutputStream.newInstance(bytes, 128);
    fields.writeTo(message);
    message.flush();
    return bytes.toByteString();
  }
}
