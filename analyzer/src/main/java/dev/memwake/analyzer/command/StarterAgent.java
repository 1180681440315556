package dev.memwake.analyzer.command;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Properties;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs in every JVM under a command. It loads the real agent into those that are the user's, and
 * leaves a note of each in the command's folder, so that none goes unchecked in silence.
 *
 * <p>A build may start JVMs as old as Java 8, which an agent for 17 would abort. So this is one
 * class, with no lambda, and uses newer API only once it knows the version: see {@link StarterJar}.
 */
public final class StarterAgent implements ClassFileTransformer {
  static final String SETTINGS = "settings.properties";
  static final String NOTE_ENDING = ".note";
  static final String RECORDING_ENDING = ".jfr";

  // The keys of the settings.
  static final String AGENT_JAR = "jar";
  static final String AGENT_OPTIONS = "options";
  static final String PROPERTY_PREFIX = "memwake.";

  // The keys of a note.
  static final String PROGRAM = "program";
  static final String PID = "pid";
  static final String WORKING_FOLDER = "folder";
  static final String UNCHECKED_BECAUSE = "unchecked";

  /** A byte past the note's text, since Windows lets nobody read what is locked. */
  static final long LOCKED_BYTE = 1L << 30;

  /** The commands of build tools, their compilers and their daemons. */
  private static final Pattern TOOL =
      Pattern.compile(
          "org\\.codehaus\\.plexus\\.classworlds\\.|org\\.apache\\.maven\\.(wrapper|cli|cling)\\."
              + "|org\\.mvndaemon\\.|MavenWrapperDownloader|org\\.apache\\.tools\\.ant\\.(launch\\.|Main)"
              + "|org\\.gradle\\.(launcher|wrapper)\\.|JavaProbe( |$)"
              + "|\\S*GradleWorkerMain '?Gradle Worker Daemon"
              + "|org\\.jetbrains\\.kotlin\\.(daemon|cli|preloading)\\.|xsbt\\.boot\\.|mill\\.(main|runner)\\."
              + "|(scala\\.tools\\.nsc|dotty\\.tools\\.dotc|org\\.eclipse\\.jdt\\.internal\\.compiler)\\."
              + "|(jdk\\.\\w+/|(com\\.)?sun\\.tools\\.)(?!\\S*javac\\.launcher\\.)|java\\.\\w+/");

  /** The jars that such tools are started from. */
  private static final Pattern TOOL_JAR =
      Pattern.compile(
          "(^|[/\\\\])(gradle-(wrapper|launcher|gradle-cli-main)|maven-wrapper|sbt-launch|ant-launcher"
              + "|ecj)[-.\\w]*\\.jar$");

  private static final Pattern TEST_RUNNER =
      Pattern.compile(
          "org/junit/runner/notification/RunNotifier|org/testng/TestRunner"
              + "|org/junit/platform/engine/support/hierarchical/NodeTestTask");

  /** Kept open, so that the note stays locked until this JVM has ended. */
  @SuppressWarnings("UnusedVariable")
  private static @Nullable OutputStream ownNote;

  private final File folder;
  private final String command = System.getProperty("sun.java.command", "");

  private StarterAgent(File folder) {
    this.folder = folder;
  }

  /** Called by the JVM before {@code main}. An exception from here would abort it. */
  public static void premain(String folder, Instrumentation instrumentation) {
    try {
      new StarterAgent(new File(folder)).start(instrumentation);
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      System.err.println("memwake: this JVM is not checked: ".concat(e.toString()));
    }
  }

  /** Whether a JVM with this {@code sun.java.command} and class path only serves the build. */
  static boolean isTool(String command, String classPath) {
    return TOOL.matcher(command).lookingAt()
        || (command.startsWith(classPath) && TOOL_JAR.matcher(classPath).find());
  }

  private void start(Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    File settingsFile = new File(folder, SETTINGS);
    // A daemon may pass its environment on long after the command. And java -version runs nothing.
    if (!settingsFile.exists()
        || (command.isEmpty() && "SUN_STANDARD".equals(System.getProperty("sun.java.launcher")))) {
      return;
    }
    String version = System.getProperty("java.specification.version", "");
    if (isTool(command, System.getProperty("java.class.path", ""))) {
      instrumentation.addTransformer(this);
    } else if (version.startsWith("1.") || Integer.parseInt(version) < 17) {
      noteUnchecked("ran on Java " + version + ", and the agent needs 17 or later.");
    } else {
      Properties settings = new Properties();
      try (InputStream in = new FileInputStream(settingsFile)) {
        settings.load(in);
      }
      startAgent(settings, instrumentation);
    }
  }

  private void startAgent(Properties settings, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    Properties note = new Properties();
    note.setProperty(PID, Long.toString(ProcessHandle.current().pid()));
    note.setProperty(WORKING_FOLDER, new File("").getAbsolutePath());
    File file = File.createTempFile("jvm-", NOTE_ENDING, folder);
    FileOutputStream out = new FileOutputStream(file);
    ownNote = out;
    out.getChannel().lock(LOCKED_BYTE, 1, false);
    write(note, out);

    for (String name : settings.stringPropertyNames()) {
      if (name.startsWith(PROPERTY_PREFIX)) {
        System.setProperty(name, settings.getProperty(name));
      }
    }
    try (JarFile jar = new JarFile(settings.getProperty(AGENT_JAR))) {
      instrumentation.appendToSystemClassLoaderSearch(jar);
    }
    String options = settings.getProperty(AGENT_OPTIONS) + ",file=" + file + RECORDING_ENDING;
    Class.forName("dev.memwake.agent.Agent")
        .getMethod("premain", String.class, Instrumentation.class)
        .invoke(null, options, instrumentation);
  }

  /** Changes no class. It only notices a build tool that runs tests in its own JVM. */
  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (loader != null && name != null && TEST_RUNNER.matcher(name).matches()) {
      try {
        noteUnchecked("is a build tool, and ran tests in its own JVM. Have it fork them.");
      } catch (IOException commandIsOver) {
        // This is a daemon, which serves another build by now.
      }
    }
    return null;
  }

  private void noteUnchecked(String reason) throws IOException {
    Properties note = new Properties();
    note.setProperty(UNCHECKED_BECAUSE, reason);
    try (OutputStream out =
        new FileOutputStream(File.createTempFile("jvm-", NOTE_ENDING, folder))) {
      write(note, out);
    }
  }

  /** The program's arguments stay out of it, since they may be private. */
  private void write(Properties note, OutputStream out) throws IOException {
    String classPath = System.getProperty("java.class.path", "");
    boolean fromJar = classPath.endsWith(".jar") && command.startsWith(classPath);
    note.setProperty(PROGRAM, new File(fromJar ? classPath : command.split(" ", 2)[0]).getName());
    note.store(out, null);
  }
}
