package programs.load;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.lang.management.ManagementFactory;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The load of {@link HttpLoad}, until its standard input ends. For each line there it prints, of
 * the time since the last: the requests per second, the requests per second of the event loop's CPU
 * time, and the longest wait for a round of responses in milliseconds.
 */
public final class TimedHttpLoad {
  private static final long MOST_NANOS = TimeUnit.MINUTES.toNanos(2);

  private TimedHttpLoad() {}

  @SuppressWarnings("deprecation") // The one event loop group that Netty 4.1 and 4.2 both have.
  public static void main(String[] args) throws Exception {
    EventLoopGroup loop = new NioEventLoopGroup(1, new DefaultThreadFactory("loop", true));
    SocketAddress server = HttpLoad.serve(loop);
    List<SocketChannel> connections = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      connections.add(SocketChannel.open(server));
    }
    Callable<Long> cpuTime = ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime;
    Semaphore asked = new Semaphore(0);
    Thread reader = new Thread(() -> readInput(asked));
    reader.setDaemon(true);
    reader.start();
    for (long began = System.nanoTime(); System.nanoTime() - began < MOST_NANOS; ) {
      long cpu = loop.submit(cpuTime).get();
      long start = System.nanoTime();
      long longest = 0;
      double requests = 0;
      while (!asked.tryAcquire() && System.nanoTime() - began < MOST_NANOS) {
        long round = System.nanoTime();
        HttpLoad.askEach(connections);
        longest = Math.max(longest, System.nanoTime() - round);
        requests += connections.size();
      }
      double perSecond = requests * 1e9 / (System.nanoTime() - start);
      double perCpuSecond = requests * 1e9 / (loop.submit(cpuTime).get() - cpu);
      System.out.println(perSecond + " " + perCpuSecond + " " + longest / 1e6);
    }
    System.exit(1);
  }

  private static void readInput(Semaphore asked) {
    new Scanner(System.in, StandardCharsets.US_ASCII).forEachRemaining(word -> asked.release());
    System.exit(0);
  }
}
