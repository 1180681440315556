package dev.memwake.analyzer.attach;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Some releases of the JDK, such as 17.0.15, take a target that shares their process ids to share
 * their {@code /tmp} too. For one that does not, this links the two while the agent is loaded.
 */
final class SocketLink implements AutoCloseable {
  private static final Path OWN = Path.of("/tmp");

  private final List<Path> made = new ArrayList<>();

  SocketLink(LinuxProcess target) {
    Path socket = Preflight.socketOf(target);
    if (socket.startsWith(OWN) || !target.innerPid().equals(Long.toString(target.pid()))) {
      return;
    }
    try {
      made.add(Files.createSymbolicLink(OWN.resolve(socket.getFileName()), socket));
      // Such a JDK would also put this request in the wrong place, if the target's folder is shut.
      made.add(Files.createFile(socket.resolveSibling(".attach_pid" + target.pid())));
    } catch (IOException taken) {
      // The JDK may not need them.
    }
  }

  @Override
  public void close() {
    made.forEach(file -> file.toFile().delete());
  }
}
