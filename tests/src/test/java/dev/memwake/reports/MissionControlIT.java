package dev.memwake.reports;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import jdk.jfr.Configuration;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.Attribute;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.item.ItemToolkit;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.internal.EventArray;
import org.openjdk.jmc.flightrecorder.internal.FlightRecordingLoader;
import programs.reports.Tiles;

/** memwake.jfc records all that is needed and nothing private, in a form that JMC shows well. */
class MissionControlIT {
  private static final Path SETTINGS = Product.ROOT.resolve("memwake.jfc");

  @TempDir Path folder;

  @Test
  void settingsAgreeWithEveryEventClass() throws Exception {
    Map<String, String> settings = Configuration.create(SETTINGS).getSettings();
    List<? extends Class<?>> events =
        new ClassFileImporter()
            .importPackages("dev.memwake.event").stream()
                .filter(type -> type.isAnnotatedWith(Name.class))
                .map(type -> type.reflect())
                .toList();

    assertThat(settings.keySet().stream().filter(key -> key.matches("memwake.*#enabled")))
        .hasSameSizeAs(events)
        .isNotEmpty();
    for (Class<?> event : events) {
      String name = event.getAnnotation(Name.class).value();
      Period period = event.getAnnotation(Period.class);
      assertThat(settings).containsEntry(name + "#enabled", "true");
      assertThat(settings.get(name + "#period")).isEqualTo(period == null ? null : period.value());
      assertThat(settings.containsKey(name + "#stackTrace"))
          .isEqualTo(event.getAnnotation(StackTrace.class).value());
    }
  }

  @Test
  void settingsListExactlyTheJdkEventsThatTheAnalyzerReads() throws Exception {
    Path decoder =
        Product.ROOT.resolve("analyzer/src/main/java/dev/memwake/analyzer/read/JvmEvents.java");
    List<String> read =
        Pattern.compile("\"(jdk\\.\\w+)\"")
            .matcher(Files.readString(decoder))
            .results()
            .map(name -> name.group(1) + "#enabled")
            .toList();
    Map<String, String> settings = Configuration.create(SETTINGS).getSettings();

    assertThat(settings.keySet().stream().filter(key -> key.matches("jdk.*#enabled")))
        .containsExactlyInAnyOrderElementsOf(read);
    assertThat(read.stream().filter(key -> !settings.get(key).equals("true")))
        .containsExactly("jdk.JVMInformation#enabled");
  }

  @OnEveryJdk
  void recordingIsPrivateAndReadsWellInEveryTool(Jdk jdk) throws Exception {
    var program = new Program(jdk, folder, Tiles.class).agent().recording("settings=" + SETTINGS);
    Path recording = TileRecordings.record(program, "4", "2", "misuse");

    assertThat(Files.readString(recording, ISO_8859_1)).doesNotContain(TileRecordings.SECRET);
    assertThat(Analyzer.json(recording).findings())
        .isEqualTo(Analyzer.json(TileRecordings.corrupt()).findings());
    assertThat(Analyzer.json(recording).rows("gaps")).isEmpty();

    IItemCollection events = JfrLoaderToolkit.loadEvents(recording.toFile());
    assertLabelledAndCategorized(recording);
    assertLiveListHasUnits(events);
    assertStackReaches(events, "memwake.Allocate", "decode");
    assertStackReaches(events, "memwake.GuardViolation", "misuse");
    assertStackReaches(events, "memwake.BadFree", "misuse");
    assertStackReaches(events, "memwake.ZombieCall", "misuse");

    assertThat(
            Outcome.of(folder, jdk.tool("jfr"), "print", "--events", "LiveSite", recording).out())
        .contains("site = \"programs.reports.Tiles.decode\"", "state = \"leaked\"", "200 bytes");
  }

  /** The item API has no categories, so these come from the loader beneath it. */
  private static void assertLabelledAndCategorized(Path recording) throws Exception {
    try (var in = Files.newInputStream(recording)) {
      List<EventArray> ours =
          List.of(FlightRecordingLoader.loadStream(in, false, true).getArrays()).stream()
              .filter(array -> array.getType().getIdentifier().startsWith("memwake."))
              .toList();
      assertThat(ours).hasSizeGreaterThanOrEqualTo(10);
      for (EventArray array : ours) {
        var type = array.getType();
        assertThat(array.getTypeCategory()).containsExactly("Memwake");
        assertThat(type.getName()).matches("[A-Z][\\w ]+");
        assertThat(type.getDescription()).isNotBlank();
        assertThat(type.getAccessorKeys().values())
            .allSatisfy(field -> assertThat(field.getName()).matches("[A-Z].*"));
      }
    }
  }

  private static void assertLiveListHasUnits(IItemCollection events) {
    IItemCollection leaked =
        events.apply(
            ItemFilters.and(
                ItemFilters.type("memwake.LiveSite"),
                ItemFilters.equals(Attribute.attr("state", "", UnitLookup.PLAIN_TEXT), "leaked")));
    IQuantity bytes =
        leaked.getAggregate(Aggregators.sum(Attribute.attr("bytes", "", UnitLookup.MEMORY)));

    assertThat(bytes.clampedLongValueIn(UnitLookup.BYTE)).isEqualTo(4200);
    assertThat(items(leaked))
        .extracting(
            item ->
                Attribute.attr("allocatedAt", "", UnitLookup.PLAIN_TEXT)
                    .getAccessor(ItemToolkit.getItemType(item))
                    .getMember(item))
        .allSatisfy(stack -> assertThat(stack).contains("Tiles.decode(Tiles.java:"));
    assertThat(
            events
                .apply(ItemFilters.type("memwake.Allocate"))
                .apply(ItemFilters.hasAttribute(Attribute.attr("address", "", UnitLookup.ADDRESS)))
                .hasItems())
        .isTrue();
  }

  private static void assertStackReaches(IItemCollection events, String type, String method) {
    assertThat(items(events.apply(ItemFilters.type(type))))
        .as(type)
        .anySatisfy(
            item -> {
              IMCStackTrace stack =
                  JfrAttributes.EVENT_STACKTRACE
                      .getAccessor(ItemToolkit.getItemType(item))
                      .getMember(item);
              assertThat(stack.getFrames())
                  .anyMatch(frame -> frame.getMethod().getMethodName().equals(method));
            });
  }

  private static List<IItem> items(IItemCollection events) {
    return events.stream().flatMap(IItemIterable::stream).toList();
  }
}
