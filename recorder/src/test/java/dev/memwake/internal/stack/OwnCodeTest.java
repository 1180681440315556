package dev.memwake.internal.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnCodeTest {
  private final OwnCode own = new OwnCode(Packages.NONE);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "org.apache.acme.util.Text, file:/lib/util.jar, true",
    "org.apache.flink.Memory, file:/lib/flink.jar, false",
    "tiles.Cache, file:/app.jar, true",
    "plugin.Loader, file:/plugins/, true",
    "store.Index, file:/srv/store/target/store-1.0.jar, true",
    "store.Index, file:/srv/store/build/libs/store.jar, true",
    "reactor.Flux, file:/srv/app/target/lib/reactor.jar, false",
    "shop.Page, jar:nested:/other.jar/!BOOT-INF/classes/!/, true",
    "reactor.Flux, jar:nested:/other.jar/!BOOT-INF/lib/reactor.jar!/, false"
  })
  void itComesWithTheMainClassOrFromAFolder(String name, String location, boolean isOwn) {
    own.startsAt(
        MainClass.of("org.apache.acme.cli.Main --fast", "app.jar" + File.pathSeparator + "lib"));
    own.loading("org.apache.acme.cli.Main", "file:/app.jar");
    own.loading(name, location);

    assertThat(own.contains(name)).isEqualTo(isOwn);
  }

  @Test
  void theLibrariesInAShadedJarAreNotTheProgramsOwn() throws IOException {
    Path jar = folder.resolve("my app.jar");
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Main-Class", "com.acme.Main");
    try (var out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      out.putNextEntry(new JarEntry("META-INF/maven/org.apache.flink/flink-core/pom.xml"));
    }
    own.startsAt(MainClass.of(jar + " --fast", jar.toString()));
    List<String> classes = List.of("com.acme.Main", "tiles.Cache", "org.apache.flink.core.Memory");
    classes.forEach(name -> own.loading(name, "file:" + jar));

    assertThat(classes).filteredOn(own::contains).containsExactly("com.acme.Main", "tiles.Cache");
  }

  @Test
  void aTestFrameworkIsNeverOwnCodeButTheTestsProjectIs() {
    String runner = "org.junit.platform.console.ConsoleLauncher";
    own.startsAt(MainClass.of(runner, ""));
    List.of(runner, "picocli.Command").forEach(name -> own.loading(name, "file:/console.jar"));
    own.loading("org.testng.TestNG", "file:/unpacked/");
    own.addTestClass("br.com.acme.tiles.CacheTest");

    assertThat(
            List.of(
                runner,
                "picocli.Command",
                "org.testng.TestNG",
                "br.com.acme.io.Pipe",
                "br.com.other.Pipe"))
        .filteredOn(own::contains)
        .containsExactly("br.com.acme.io.Pipe");
  }

  @ParameterizedTest
  @CsvSource({
    "com.acme.tiles.Cache, com.acme",
    "org.apache.kafka.common.Bytes, org.apache.kafka",
    "org.apache.commons.compress.zip.Entry, org.apache.commons.compress",
    "uk.co.acme.Main, uk.co.acme",
    "tiles.Cache, tiles"
  })
  void aRootIsTheStartThatUnrelatedProjectsDoNotShare(String className, String root) {
    assertThat(OwnCode.rootOf(className)).isEqualTo(root);
  }

  @Test
  void theFirstClassFromAFolderNamesItsOrganisation() {
    own.loading("com.acme.web.Servlet", "file:/shop/WEB-INF/classes/");
    own.loading("io.grpc.Patch", "file:/shop/WEB-INF/classes/");

    assertThat(List.of("com.acme.core.Store", "io.grpc.netty.Server"))
        .filteredOn(own::contains)
        .containsExactly("com.acme.core.Store");
  }

  @Test
  void namedPackagesReplaceWhatWasFound() {
    OwnCode named = new OwnCode(Packages.parse(" com.acme.* : org.tiles"));
    named.loading("plugin.Loader", "file:/plugins/");

    assertThat(List.of("plugin.Loader", "com.acme.a.B", "com.acmes.C", "org.tiles.D"))
        .filteredOn(named::contains)
        .containsExactly("com.acme.a.B", "org.tiles.D");
  }
}
