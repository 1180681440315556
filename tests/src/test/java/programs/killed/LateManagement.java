package programs.killed;

import static programs.memory.Raw.UNSAFE;

import java.lang.management.ManagementFactory;
import java.util.logging.LogManager;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/** Chooses its log manager in {@code main}, as application servers do, and only then uses JMX. */
public final class LateManagement {
  private LateManagement() {}

  /** The program's choice. */
  public static final class OwnLogging extends LogManager {}

  public static void main(String[] arguments) throws JMException {
    System.setProperty("java.util.logging.manager", OwnLogging.class.getName());
    System.out.println(MBeanServerFactory.findMBeanServer(null).size() + " servers");
    System.out.println(LogManager.getLogManager().getClass().getSimpleName());
    long block = UNSAFE.allocateMemory(1000);
    var name = new ObjectName("dev.memwake:type=Memwake");
    System.out.println(ManagementFactory.getPlatformMBeanServer().getAttribute(name, "LiveBytes"));
    UNSAFE.freeMemory(block);
  }
}
