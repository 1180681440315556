package dev.memwake.analyzer.read;

import dev.memwake.format.Frames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCMethod;
import org.openjdk.jmc.common.IMCStackTrace;

/** Writes frames that come with no file name, which is taken to be that of the outermost class. */
final class JavaFrames {
  private JavaFrames() {}

  /** Those of a JFR stack trace, or none if the value is not one. */
  static List<String> of(@Nullable Object value) {
    List<String> frames = new ArrayList<>();
    if (value instanceof IMCStackTrace trace) {
      trace.getFrames().forEach(frame -> frames.add(format(frame)));
    }
    return frames;
  }

  static String format(IMCFrame frame) {
    IMCMethod method = frame.getMethod();
    return format(
        method.getType() == null ? "" : method.getType().getFullName(),
        method.getMethodName(),
        frame.getFrameLineNumber(),
        Boolean.TRUE.equals(method.isNative()) || frame.getType() == IMCFrame.Type.NATIVE);
  }

  static String format(String owner, String method, @Nullable Integer line, boolean isNative) {
    return Frames.format(Frames.withoutFile(owner, method, isNative, line == null ? 0 : line));
  }
}
