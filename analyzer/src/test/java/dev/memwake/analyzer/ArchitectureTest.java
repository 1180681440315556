package dev.memwake.analyzer;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses ANALYZER =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.memwake.analyzer");

  @Test
  void readReplayAndReportMeetOnlyInTheModel() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("model")
        .definedBy("..analyzer.model..")
        .layer("read")
        .definedBy("..analyzer.read..")
        .layer("replay")
        .definedBy("..analyzer.replay..")
        .layer("report")
        .definedBy("..analyzer.report..")
        .layer("policy")
        .definedBy("..analyzer.policy..")
        .layer("attach")
        .definedBy("..analyzer.attach..")
        .layer("command")
        .definedBy("..analyzer.command..")
        .layer("cli")
        .definedBy("..analyzer.cli..")
        .whereLayer("model")
        .mayNotAccessAnyLayer()
        .whereLayer("read")
        .mayOnlyAccessLayers("model")
        .whereLayer("replay")
        .mayOnlyAccessLayers("model")
        .whereLayer("policy")
        .mayOnlyAccessLayers("model")
        .whereLayer("command")
        .mayOnlyAccessLayers("model")
        .whereLayer("attach")
        .mayOnlyAccessLayers("model", "report")
        .whereLayer("report")
        .mayOnlyAccessLayers("model")
        .check(ANALYZER);
  }

  @Test
  void onlyReadKnowsTheParser() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..analyzer.read..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.openjdk.jmc..", "jdk.jfr..")
        .check(ANALYZER);
  }

  @Test
  void ofTheRecorderOnlyTheFormatIsUsed() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.memwake", "..memwake.internal..", "..memwake.agent..", "..memwake.event..")
        .check(ANALYZER);
  }

  @Test
  void replayDoesNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAPackage("..analyzer.replay..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.io..", "java.nio.file..")
        .check(ANALYZER);
  }

  @Test
  void reportsKnowNoEvents() {
    noClasses()
        .that()
        .resideInAPackage("..analyzer.report..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..model.event..")
        .check(ANALYZER);
  }
}
