package dev.memwake.format;

import java.io.File;
import java.util.Objects;

/**
 * The files through which the analyzer and an attached agent talk. The analyzer makes the folder in
 * the target's {@code /tmp}, which both can reach even if the target is in a container. They use no
 * socket, since that takes direct memory, of which the target may have none left.
 */
public final class AttachFolder {
  /** The agent's options. */
  public static final String OPTIONS = "options";

  /** The agent records while the analyzer has this locked. The system unlocks it at a kill too. */
  public static final String LOCK = "lock";

  /** The agent adds lines to it, each of which starts with one of the words below. */
  public static final String REPLIES = "replies";

  public static final String RECORDING = "recording.jfr";

  /** Something that the user should know follows. */
  public static final String NOTE = "note ";

  /** The reason and the remedy follow. It is the last line. */
  public static final String REFUSED = "refused ";

  /** The folder of JFR's repository follows. */
  public static final String STARTED = "started ";

  /** The recording is written, and the agent is idle. It is the last line. */
  public static final String DONE = "done";

  private AttachFolder() {}

  /** Deletes what it can of the folder. A file stays readable for whoever has it open. */
  public static void delete(File folder) {
    for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
      file.delete();
    }
    folder.delete();
  }
}
