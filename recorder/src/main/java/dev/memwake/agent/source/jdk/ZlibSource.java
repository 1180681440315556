package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/** {@code Inflater} and {@code Deflater}, alone or inside the JDK's compressing streams. */
public final class ZlibSource implements Source {
  private static final String INFLATER = "java.util.zip.Inflater";
  private static final String DEFLATER = "java.util.zip.Deflater";
  private static final String ZIP_FILE = "java.util.zip.ZipFile$CleanableResource";

  private static final int MOST_HOT_ZOMBIES = 1 << 14;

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
  public void install(SourceContext context) {
    // The hooks run inside class loading, under a jar's lock, where they could not load these.
    new ObjectTable<Codec>().get(Codec.class);
    context.thread();
    context.classes().hookEach(ZlibSource::isHooked, new Codecs(context)::hook);
    context.classes().tagCalls(ZlibSource::makesOrEndsACodec);
  }

  @Override
  public Optional<SelfTestCase> selfTest(SourceContext context) {
    return Optional.of(new SelfTestCase(SelfTestCase.ALWAYS, () -> new Inflater()::end));
  }

  private static boolean makesOrEndsACodec(String type, String method) {
    if (type.equals(INFLATER) || type.equals(DEFLATER)) {
      return method.equals("<init>") || method.equals("end") || method.equals("close");
    }
    return method.equals("<init>") && type.startsWith("java.util.zip.") && type.endsWith("Stream");
  }

  private static boolean isHooked(String name) {
    return name.startsWith("java.util.")
        && (name.equals(INFLATER)
            || name.equals(DEFLATER)
            || name.equals(ZIP_FILE)
            || EAGER_STREAMS.contains(name));
  }

  private static final class Codec extends Entry implements Quarantine.Evictable {
    private final boolean inStream;
    volatile boolean used;
    volatile boolean reset;
    @Nullable Runnable forget;

    Codec(Birth birth, boolean inStream) {
      super(birth, 0);
      this.inStream = inStream;
    }

    @Override
    public void evict() {
      if (forget != null) {
        forget.run();
      }
    }

    @Override
    protected boolean endsWithOwner() {
      return true;
    }

    @Override
    public boolean hasCleaner() {
      return true;
    }

    /** A stream resets its own between entries, which says nothing of a pool. */
    @Override
    public boolean isSpare() {
      return !inStream && (reset || !used);
    }
  }

  private static final class Codecs {
    private final SourceContext context;
    private final Handles<Codec> codecs;

    /** Millions of zombies would slow each collection. The JDK refuses a later call by itself. */
    private final Quarantine hotZombies = new Quarantine(MOST_HOT_ZOMBIES, MOST_HOT_ZOMBIES);

    /** A zip file's inflaters are passed over before a stack is taken, which may load classes. */
    private final ThreadLocal<Boolean> inZipFile = new ThreadLocal<>();

    Codecs(SourceContext context) {
      this.context = context;
      this.codecs = new Handles<>(context);
    }

    void hook(Target type) {
      if (type.name().equals(ZIP_FILE)) {
        type.at(
            new Point.BeforeCall("<init>"),
            "getInflater()",
            Gate.OPEN,
            call -> inZipFile.set(true));
      } else if (EAGER_STREAMS.contains(type.name())) {
        // The program never gets the stream, so it cannot close it.
        FieldReader codec = new FieldReader(type.name().contains("Input") ? "inf" : "def");
        type.onThrow("<init>(", call -> codecs.forget(codec.of(call.self())));
      } else {
        String constructor = type.name().equals(INFLATER) ? "<init>(Z)" : "<init>(IZ)";
        Gate tracked = Gate.when(codecs::isTracked);
        type.at(new Point.BeforeCall("init"), constructor, Gate.TESTING, this::failIfRefused);
        type.after(constructor, Gate.OPEN, this::born);
        type.before(
            "setInput(",
            Gate.when(codec -> codecs.entryAtCall(codec) != null),
            note(codec -> codec.used = true));
        type.before("reset()", tracked, note(codec -> codec.reset = true));
        type.after("end()", tracked, call -> ended(call.self()));
        type.onThrow("ensureOpen()", call -> refused(call.self()));
      }
    }

    private void failIfRefused(Call call) {
      if (context.failures().mayRefuse() && inZipFile.get() == null) {
        Class<?> type = call.self().getClass();
        if (context
            .recorder()
            .scopes()
            .refuses(stack -> BlockType.object("zlib", type, ownershipOf(type, stack)))) {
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
      Birth birth =
          codecs.birth(call.self(), Entry.UNKNOWN_SIZE, stack -> ownershipOf(type, stack));
      if (birth != null) {
        StackTraceElement maker = Handles.makerOf(type, birth.origin().stack());
        Codec codec = new Codec(birth, maker != null && isZipApi(maker));
        codec.forget = codecs.admitNew(call.self(), codec);
      }
    }

    private void ended(Object object) {
      Codec codec = codecs.release(object);
      if (codec != null && codec.isHot()) {
        hotZombies.admit(codec, 1);
      }
    }

    /** A stream whose sink fails ends its own codec, and then trips over that as it is closed. */
    private void refused(Object object) {
      Codec codec = codecs.entryOf(object);
      Trace ended = codec == null ? null : codec.released();
      if (codec == null || ended == null) {
        return;
      }
      boolean mayHaveFailed =
          isInStream(ended.stack(), method -> !method.equals("close"))
              || ended.stack().newest(frame -> !isZipApi(frame)) == null;
      Stack callers = context.ledger().stacks().walkAfresh();
      if (!mayHaveFailed
          || !isInStream(callers, method -> method.matches("close|finish|flush|closeEntry"))) {
        codecs.reportCall(object, codec, context.ledger().here());
      }
    }

    /** Whether the codec was called by such a method of one of the JDK's streams, or under one. */
    private static boolean isInStream(Stack stack, Predicate<String> method) {
      return stack.frames().stream()
          .takeWhile(Codecs::isZipApi)
          .anyMatch(
              frame ->
                  frame.getClassName().endsWith("Stream") && method.test(frame.getMethodName()));
    }

    private Advice note(Consumer<Codec> mark) {
      return call -> Optional.ofNullable(codecs.entryOf(call.self())).ifPresent(mark);
    }

    private static Ownership ownershipOf(Class<?> type, Stack stack) {
      StackTraceElement opener =
          stack.newest(frame -> !isZipApi(frame) && !Handles.constructs(frame, type));
      boolean jdksOwn = opener != null && FrameRules.isJdkAtWork(opener);
      return jdksOwn ? Ownership.LIBRARY : Ownership.PROGRAM;
    }

    private static boolean isZipApi(StackTraceElement frame) {
      String name = frame.getClassName();
      return name.startsWith("java.util.zip.") || name.startsWith("java.util.jar.");
    }
  }
}
