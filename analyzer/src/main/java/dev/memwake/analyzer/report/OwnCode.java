package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.format.Code;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Packages;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Picks the user's part out of a stack or a holder's path. A recording does not say whose each
 * frame is, so this goes by the frameworks that it knows, and by how near a name is to the site.
 */
record OwnCode(String site) {
  private static final Packages FRAMEWORKS =
      Packages.parse(
          "io.netty:reactor:io.reactivex:io.vertx:io.grpc:io.undertow:io.quarkus:io.smallrye"
              + ":io.micronaut:io.micrometer:org.springframework:org.apache.catalina:jakarta"
              + ":org.apache.coyote:org.apache.tomcat:org.eclipse.jetty:org.glassfish:org.jboss"
              + ":com.google.common:kotlin:kotlinx:scala:akka:org.apache.pekko:clojure:groovy"
              + ":org.codehaus.groovy:org.mockito");
  private static final Pattern C_FRAME =
      Pattern.compile("^[^.]+\\([^()]+\\)$|\\.(so[.\\d]*|dylib|dll)\\)$");

  /** A C function has no class, or has a library where a Java frame has its file. */
  static boolean isInC(String frame) {
    return C_FRAME.matcher(frame).find();
  }

  /** Such as {@code io.netty}, or nothing for a class without a package. */
  static String vendor(String frame) {
    List<String> parts = List.of(Frames.className(frame).split("\\.", -1));
    return String.join(".", parts.subList(0, Math.min(2, parts.size() - 1)));
  }

  /** Whether a frame or a field is neither the JDK's, an allocator's nor a framework's. */
  static boolean mayBeOwn(String name) {
    String owner = Frames.className(name);
    return KnownCode.mayBeSite(name) && !FRAMEWORKS.contain(owner) && !Code.isTestFramework(owner);
  }

  /** The indexes of the names that may be the user's: first those from the vendor of the site. */
  IntStream likeliestFirst(List<String> names) {
    return IntStream.range(0, names.size())
        .filter(i -> mayBeOwn(names.get(i)))
        .boxed()
        .sorted(Comparator.comparing(i -> !isNear(names.get(i))))
        .mapToInt(i -> i);
  }

  private boolean isNear(String name) {
    String vendor = vendor(site);
    return isInC(name) || vendor(name).equals(vendor) || name.startsWith(vendor + ".");
  }

  /** The user's field that does the holding: the last that has a collection, or else the first. */
  Optional<Integer> fieldIn(HeldBy path) {
    List<String> steps = path.steps();
    List<String> names = steps.stream().map(OwnCode::fieldOf).toList();
    List<Integer> own = likeliestFirst(names).filter(i -> !names.get(i).isEmpty()).boxed().toList();
    return own.stream()
        .filter(i -> isNear(names.get(i)) == isNear(names.get(own.get(0))))
        .reduce((earlier, i) -> hasCollection(steps, i) ? i : earlier);
  }

  /** The field that a step names, or nothing if the step is a collection or a kind of root. */
  static String fieldOf(String step) {
    String name = step.startsWith(HeldBy.STATIC) ? step.substring(HeldBy.STATIC.length()) : step;
    return name.contains(" ") || !name.contains(".") ? "" : name;
  }

  private static boolean hasCollection(List<String> steps, int at) {
    return steps.get(at).endsWith(HeldBy.ELEMENTS)
        || (at + 1 < steps.size() && steps.get(at + 1).startsWith(HeldBy.ELEMENT));
  }

  /**
   * At most so many steps, and at least the user's field and the last. Each but the root starts
   * with its arrow, and with an ellipsis if steps before it were left out.
   */
  List<String> path(HeldBy path, int most) {
    List<String> steps = path.steps();
    int field = fieldIn(path).orElse(0);
    int last = steps.size() - 1;
    var kept = new TreeSet<>(List.of(field, last));
    IntStream.concat(IntStream.of(0), IntStream.range(field, last))
        .takeWhile(unused -> kept.size() < most)
        .forEachOrdered(kept::add);
    List<String> shown = new ArrayList<>();
    for (int i = 0; i <= last; i++) {
      if (kept.contains(i) || steps.size() <= most) {
        boolean follows = kept.contains(i - 1) || steps.size() <= most;
        shown.add((i == 0 ? "" : follows ? "-> " : "... -> ") + steps.get(i));
      }
    }
    return shown;
  }
}
