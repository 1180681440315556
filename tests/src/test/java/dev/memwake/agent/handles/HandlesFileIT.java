package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.findings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.handles.Canvases;
import programs.handles.Stencils;

class HandlesFileIT {
  private static final String HANDLES =
      """
      source canvas
      released-by dispose

      handle programs.handles.Canvases.Canvas  # and its subclasses
      \tsize width * width * depth()
      \tlegal name
      \towner library if-under *.makePreview
      handle *$Layer
      \tclosed-with canvas
      handle *.Pen
      \tparent :1
      \tillegal dispose

      source brush
      handle *.Brush
      \tmade-by *.Brushes.take:result
      \treleased-by *.Brushes.give:2
      """;

  @TempDir Path folder;

  @Test
  void aFileSavedOnWindowsDescribesTheProgramsOwnHandles() throws IOException {
    String text = HANDLES + "handle *.Misdescribed\nreleased-by fre\n";
    JsonReport report =
        program(Jdk.newest(), "\uFEFF" + text.replace("\n", "\r\n")).report("buggy");

    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "zombie-call canvas makeCanvas drawLate 1 40000",
            "zombie-call canvas makeLayer paintLate 1 -",
            "double-free canvas makePen disposeAgain 1 -",
            "zombie-call canvas outliveCanvas lineLate 1 16",
            "leak canvas makeCanvas - 1 40000",
            "leak brush takeBrush - 1 -");
    assertThat(report.table("gaps", "code"))
        .containsExactly("no-release:programs.handles.Canvases$Misdescribed");
  }

  @Test
  void whatIsLentAgainOrClosedWithItsParentIsClean() throws IOException {
    program(Jdk.installed().get(0), HANDLES).report().assertClean();
  }

  @Test
  void aMistypedReleaseIsAGapAndNoLeak() throws IOException {
    JsonReport report = program(Jdk.newest(), HANDLES.replace("give:2", "giv:2")).report();

    assertThat(report.findings()).isEmpty();
    assertThat(report.table("gaps", "code")).containsExactly("source-off:brush");
  }

  @Test
  void aCopysReleaseCountsAndAReleaseThatWasNeverHookedGivesNoLeak() throws IOException {
    Files.writeString(
        folder.resolve("app.handles"),
        """
      handle *.Stencil
      handle *.Renamed
        released-by doClose
      handle *.Orphan
        released-by com.acme.Missing.free:1
      """);

    JsonReport report =
        new Program(Jdk.newest(), folder, Stencils.class).agent("handles=app.handles").report();

    assertThat(findings(report)).containsExactly("leak object dropASpy - 1 -");
    assertThat(report.table("gaps", "code"))
        .containsExactlyInAnyOrder(
            "no-release:programs.handles.Stencils$Renamed",
            "no-release:programs.handles.Stencils$Orphan");
  }

  @Test
  void aBadLineStopsTheStart() throws IOException {
    Outcome outcome = program(Jdk.newest(), "handle a.B\n\nrelease dispose\n").run();

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).hasLineCount(1).contains("app.handles, line 3", "released-by");
  }

  private Program program(Jdk jdk, String handles) throws IOException {
    Files.writeString(folder.resolve("app.handles"), handles);
    return new Program(jdk, folder, Canvases.class).agent("handles=app.handles");
  }
}
