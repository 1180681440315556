package dev.memwake;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.memwake.format.State;
import dev.memwake.internal.verdict.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses RECORDER =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.memwake");

  @ParameterizedTest(name = "only {1} uses {0}")
  @CsvSource({
    "org.objectweb.asm.., dev.memwake.agent.weave",
    "org.junit.., dev.memwake.junit..",
    "dev.memwake.junit.., dev.memwake.junit..",
    "dev.memwake.ffm, dev.memwake.ffm",
    "dev.memwake.agent.., dev.memwake.agent..",
    "jdk.jfr.., dev.memwake.event dev.memwake.internal.jfr",
    "dev.memwake.event, dev.memwake.event dev.memwake.internal.jfr"
  })
  void aPackageHasOnlyItsIntendedUsers(String used, String users) {
    noClasses()
        .that()
        .resideOutsideOfPackages(users.split(" "))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(used)
        .check(RECORDER);
  }

  @Test
  void theInsideKnowsOnlyTheErrorOfTheLibrary() {
    noClasses()
        .that()
        .resideInAnyPackage("..internal..", "..agent..", "..event..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.memwake").and(not(equivalentTo(MemoryError.class))))
        .check(RECORDER);
  }

  @Test
  void onlyTheVerdictPackageChoosesAState() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.memwake.internal.verdict", "dev.memwake.format")
        .should()
        .accessFieldWhere(target(owner(equivalentTo(State.class).or(equivalentTo(Reason.class)))))
        .check(RECORDER);
  }

  @Test
  void theSearchAndTheLedgerKnowNoState() {
    noClasses()
        .that()
        .resideInAnyPackage("..internal.search", "..internal.ledger")
        .should()
        .dependOnClassesThat(equivalentTo(State.class))
        .check(RECORDER);
  }

  @Test
  void theInsideHasNoCycles() {
    slices().matching("dev.memwake.(**)").should().beFreeOfCycles().check(RECORDER);
  }
}
