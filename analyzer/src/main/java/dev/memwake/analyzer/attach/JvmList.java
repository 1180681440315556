package dev.memwake.analyzer.attach;

import com.sun.tools.attach.VirtualMachine;
import com.sun.tools.attach.VirtualMachineDescriptor;
import dev.memwake.analyzer.report.Printable;
import dev.memwake.format.Units;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The JVMs that this user can attach to, the largest first. */
public final class JvmList {
  private JvmList() {}

  /** A table. It names each program without its arguments, which may hold secrets. */
  public static String text() {
    Preflight.requireLinux();
    long self = ProcessHandle.current().pid();
    String user = LinuxProcess.of(self).userId();
    Map<String, String> programs = new HashMap<>();
    for (VirtualMachineDescriptor jvm : VirtualMachine.list()) {
      programs.put(jvm.id(), jvm.displayName().split(" ", 2)[0]);
    }
    record Row(long pid, long resident, String program) {}
    String rows =
        ProcessHandle.allProcesses()
            .map(process -> LinuxProcess.of(process.pid()))
            .filter(process -> process.pid() != self && process.userId().equals(user))
            .filter(process -> process.library("libjvm.so").isPresent())
            .map(
                jvm ->
                    new Row(
                        jvm.pid(),
                        jvm.residentBytes(),
                        programs.getOrDefault(Long.toString(jvm.pid()), jvm.text("comm").strip())))
            .sorted(Comparator.comparingLong(Row::resident).reversed())
            .map(row -> line(row.pid(), Units.size((double) row.resident()), row.program()))
            .collect(Collectors.joining());
    return rows.isEmpty()
        ? "No JVM is running as this user.\n"
        : line("pid", "resident", "program") + rows;
  }

  private static String line(Object pid, String resident, String program) {
    return "%8s  %10s  %s\n".formatted(pid, resident, Printable.of(program));
  }
}
