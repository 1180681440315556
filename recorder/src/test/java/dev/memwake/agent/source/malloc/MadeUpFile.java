package dev.memwake.agent.source.malloc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes a file as the profiler would. Times are in nanoseconds from its start. */
final class MadeUpFile {
  static final long START = System.nanoTime() - 100_000_000_000L;
  static final int THREAD = 7;
  static final int FORKED_THREAD = 8;

  private final Bytes events = new Bytes();

  /** Each has its C function in libdb.so, and its line in app.Main.main. */
  private final List<int[]> stacks = new ArrayList<>();

  private int functions;
  private boolean forked;

  private static final class Bytes extends ByteArrayOutputStream {
    Bytes numbers(long... values) {
      for (long value : values) {
        long rest = value;
        for (int i = 0; i < 8 && rest >>> 7 != 0; i++, rest >>>= 7) {
          write((int) rest | 0x80);
        }
        write((int) rest);
      }
      return this;
    }

    Bytes text(String value) {
      numbers(3, value.length()).writeBytes(value.getBytes(UTF_8));
      return this;
    }

    Bytes event(long... fields) {
      byte[] body = new Bytes().numbers(fields).toByteArray();
      numbers(1 + body.length).writeBytes(body);
      return this;
    }
  }

  /** Returns the id of a new stack. */
  int stack(int function, int line) {
    functions = Math.max(functions, function + 1);
    stacks.add(new int[] {function, line});
    return stacks.size();
  }

  MadeUpFile malloc(long time, long address, long size, int stack) {
    events.event(120, START + time, THREAD, stack, address, size);
    return this;
  }

  MadeUpFile free(long time, long address) {
    return free(time, address, THREAD);
  }

  MadeUpFile free(long time, long address, int thread) {
    events.event(121, START + time, thread, 0, address);
    return this;
  }

  /** Has a forked process write wherever it can while the pools are being written. */
  MadeUpFile withAForkWritingIntoThePools() {
    forked = true;
    return this;
  }

  Path writeTo(Path file) throws IOException {
    Bytes out = new Bytes();
    ByteBuffer header = ByteBuffer.allocate(68).putLong(16, 68 + events.size()).putLong(48, START);
    out.writeBytes(header.array());
    events.writeTo(out);
    interrupt(out).numbers(0, 0, 0, 0, 0, 1, START, 0, 0, 1, 6);
    interrupt(out.numbers(22, 1)).numbers(THREAD).text("main").numbers(THREAD, 0, 0);
    interrupt(out).numbers(26, stacks.size());
    for (int i = 0; i < stacks.size(); i++) {
      interrupt(out).numbers(i + 1, 0, 3, 10 + stacks.get(i)[0], 0, 0, 3);
      interrupt(out).numbers(1, 0, 0, 0);
      interrupt(out).numbers(2, stacks.get(i)[1], 0, 0);
    }
    out.numbers(28, 2 + functions, 1, 1, 4, 4, 0x100, 0, 2, 2, 5, 5, 0, 0);
    for (int i = 0; i < functions; i++) {
      interrupt(out).numbers(10 + i, 3, 10 + i, 4, 0x100, 0);
    }
    out.numbers(21, 3, 1, 0, 1, 0, 0, 2, 0, 2, 0, 0, 3, 0, 3, 0, 0).numbers(31, 5 + functions);
    List<String> symbols = List.of("db/Native", "app/Main", "libdb.so", "open", "main");
    for (int i = 0; i < symbols.size(); i++) {
      interrupt(out).numbers(i + 1).text(symbols.get(i));
    }
    for (int i = 0; i < functions; i++) {
      out.numbers(10 + i).text("function" + i);
    }
    // The profiler's last pool, which is of no interest.
    return Files.write(file, out.numbers(33, 1, 0).text("a level of logging").toByteArray());
  }

  private Bytes interrupt(Bytes out) {
    return forked
        ? out.event(120, START + 1, FORKED_THREAD, 1, 4096, 10)
            .event(121, START + 2, FORKED_THREAD, 0, 4096)
        : out;
  }
}
