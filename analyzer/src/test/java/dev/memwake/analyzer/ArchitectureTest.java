package dev.memwake.analyzer;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses ANALYZER =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.memwake.analyzer");

  @ParameterizedTest(name = "{0} uses only {1}")
  @CsvSource({
    "model, model",
    "read, model",
    "growth, model",
    "crash, model",
    "resident, model growth",
    "replay, model growth resident crash",
    "policy, model",
    "command, model",
    "report, model",
    "attach, model report"
  })
  void aPackageUsesOnlyThoseBelowIt(String user, String used) {
    String[] allowed =
        Stream.of((user + " " + used).split(" "))
            .map(name -> "..analyzer." + name + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(allowed[0])
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.memwake.analyzer..").and(resideOutsideOfPackages(allowed)))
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
  void replayAndItsJudgesDoNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAnyPackage("..replay..", "..growth..", "..resident..", "..crash..")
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
