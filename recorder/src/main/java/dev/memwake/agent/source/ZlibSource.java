package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.FieldReader;
import dev.memwake.agent.track.Handles;
import dev.memwake.agent.track.ObjectTable;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Cue;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Nature;
import dev.memwake.internal.ledger.Standing;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** {@code Inflater} and {@code Deflater}, alone or inside the JDK's compressing streams. */
final class ZlibSource implements Source {
  private static final String INFLATER = "java.util.zip.Inflater";
  private static final String DEFLATER = "java.util.zip.Deflater";
  private static final String ZIP_FILE = "java.util.zip.ZipFile$CleanableResource";

  /** The streams whose constructors read or write, and so may fail. */
  private static final Set<String> EAGER_STREAMS =
      Set.of(
          "java.util.zip.GZIPInputStream",
          "java.util.zip.GZIPOutputStream",
          "java.util.jar.JarInputStream",
          "java.util.jar.JarOutputStream");

  @Override
  public String name() {
    return "zlib";
  }

  @Override
  public void install(Channel channel) {
    // The hooks run inside class loading, under a jar's lock, where they could not load these.
    new ObjectTable<Codec>().get(Codec.class);
    channel.thread();
    channel.hookEach(ZlibSource::isHooked, new Codecs(channel)::hook);
  }

  private static boolean isHooked(String name) {
    return name.startsWith("java.util.")
        && (name.equals(INFLATER)
            || name.equals(DEFLATER)
            || name.equals(ZIP_FILE)
            || EAGER_STREAMS.contains(name));
  }

  private static final class Codec extends Entry {
    private final boolean inStream;
    volatile boolean used;
    volatile boolean reset;

    Codec(Birth birth, boolean inStream) {
      super(birth, 0);
      this.inStream = inStream;
    }

    @Override
    protected boolean endsWithOwner() {
      return true;
    }

    /** A stream resets its own between entries, which says nothing of a pool. */
    @Override
    protected boolean isSpare() {
      return !inStream && (reset || !used);
    }
  }

  private static final class Codecs {
    private final Channel channel;
    private final Handles<Codec> codecs;

    /** A zip file's inflaters are passed over before a stack is taken, which may load classes. */
    private final ThreadLocal<Boolean> inZipFile = new ThreadLocal<>();

    Codecs(Channel channel) {
      this.channel = channel;
      this.codecs = new Handles<>(channel);
    }

    void hook(Target type) {
      if (type.name().equals(ZIP_FILE)) {
        type.beforeCall("getInflater()", "<init>", call -> inZipFile.set(true));
      } else if (EAGER_STREAMS.contains(type.name())) {
        // The program never gets the stream, so it cannot close it.
        FieldReader codec = new FieldReader(channel, type.name().contains("Input") ? "inf" : "def");
        type.onThrow("<init>(", call -> codecs.forget(codec.of(call.self())));
      } else {
        String constructor = type.name().equals(INFLATER) ? "<init>(Z)" : "<init>(IZ)";
        type.beforeCall(constructor, "init", this::failIfRefused);
        type.after(constructor, this::born);
        type.onEntry("setInput(", note(codec -> codec.used = true));
        type.onEntry("reset()", note(codec -> codec.reset = true));
        type.onReturn("end()", new Cue(codecs::isTracked, call -> codecs.release(call.self())));
        type.onThrow("ensureOpen()", call -> codecs.reportCall(call.self()));
      }
    }

    private void failIfRefused(Call call) {
      if (channel.mayRefuse() && inZipFile.get() == null) {
        Class<?> type = call.self().getClass();
        if (channel
            .ledger()
            .scopes()
            .refuses(stack -> Nature.object("zlib", type, standingOf(type, stack)))) {
          call.throwInstead(new OutOfMemoryError());
        }
      }
    }

    private void born(Call call) {
      if (inZipFile.get() != null) {
        inZipFile.remove();
        return;
      }
      Class<?> type = call.self().getClass();
      Birth birth = codecs.birth(call.self(), Entry.UNKNOWN_SIZE, stack -> standingOf(type, stack));
      if (birth != null) {
        StackTraceElement maker = Handles.makerOf(type, birth.origin().stack());
        codecs.admit(call.self(), new Codec(birth, maker != null && isZipApi(maker)));
      }
    }

    private Cue note(Consumer<Codec> mark) {
      return new Cue(
          codecs::isTracked,
          call -> Optional.ofNullable(codecs.entryOf(call.self())).ifPresent(mark));
    }

    private static Standing standingOf(Class<?> type, Stack stack) {
      StackTraceElement opener =
          stack.newest(frame -> !isZipApi(frame) && !Handles.constructs(frame, type));
      boolean jdksOwn = opener != null && FrameRules.isJdkAtWork(opener);
      return jdksOwn || Handles.isThreadLocal(stack) ? Standing.POOL : Standing.EXPLICIT;
    }

    private static boolean isZipApi(StackTraceElement frame) {
      String name = frame.getClassName();
      return name.startsWith("java.util.zip.") || name.startsWith("java.util.jar.");
    }
  }
}
