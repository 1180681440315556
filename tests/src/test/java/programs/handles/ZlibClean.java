package programs.handles;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;
import javax.imageio.ImageIO;

public final class ZlibClean {
  static final ThreadLocal<Deflater> PER_THREAD = ThreadLocal.withInitial(Deflater::new);
  static final Queue<Deflater> POOL = new ArrayDeque<>();

  public static void main(String[] args) throws Exception {
    new GZIPInputStream(new ByteArrayInputStream(gzip("some text"))).close();
    openWhatIsNoGzip();
    endTwice();
    fillPool();
    compress(POOL.peek());
    POOL.peek().reset();
    Thread worker = new Thread(() -> compress(PER_THREAD.get()));
    worker.start();
    worker.join();
    leaveTheJdksOwnOpen();
    Collector.collect();
  }

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes());
    }
    return bytes.toByteArray();
  }

  static void openWhatIsNoGzip() {
    try (var in = new GZIPInputStream(new ByteArrayInputStream(new byte[20]))) {
      throw new AssertionError(in);
    } catch (IOException expected) {
      System.out.println("not gzip");
    }
  }

  static void endTwice() throws Exception {
    Inflater inflater = new Inflater();
    if ((Object) inflater instanceof AutoCloseable sinceJdk25) {
      sinceJdk25.close();
    } else {
      inflater.end();
      inflater.end();
    }
    inflater.finished();
  }

  static void fillPool() {
    for (int i = 0; i < 2; i++) {
      POOL.add(new Deflater());
    }
  }

  static void compress(Deflater deflater) {
    deflater.setInput(new byte[100]);
    deflater.finish();
    deflater.deflate(new byte[100]);
  }

  static void leaveTheJdksOwnOpen() throws Exception {
    Path jar = Path.of("some.jar");
    try (var out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry("entry"));
      out.write(new byte[100]);
    }
    JarFile file = new JarFile(jar.toFile());
    file.getInputStream(file.getEntry("entry")).read();
    new URLClassLoader(new URL[] {jar.toUri().toURL()}).getResourceAsStream("entry").read();
    Files.readAllBytes(FileSystems.newFileSystem(jar).getPath("entry"));
    Character.getName('x');

    ByteArrayOutputStream png = new ByteArrayOutputStream();
    ImageIO.write(new BufferedImage(8, 8, BufferedImage.TYPE_INT_RGB), "png", png);
    ImageIO.read(new ByteArrayInputStream(png.toByteArray()));
  }
}
