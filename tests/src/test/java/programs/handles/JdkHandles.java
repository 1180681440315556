package programs.handles;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;

/**
 * Directory streams and ImageIO, first used correctly, and then with bugs if there is an argument.
 */
@SuppressWarnings("StreamResourceLeak")
public final class JdkHandles {
  private static final BufferedImage IMAGE = new BufferedImage(8, 8, BufferedImage.TYPE_INT_RGB);

  public static void main(String[] args) throws Exception {
    Path root = Files.createTempDirectory("tree");
    Files.createDirectories(root.resolve("a/b"));
    listAndClose(root);
    convertImages();
    if (args.length > 0) {
      countEntries(root);
      countEntries(root);
      stopWalking(root);
      dropReader();
      dropWriter();
    }
    Collector.collect();
  }

  static void listAndClose(Path root) throws IOException {
    try (Stream<Path> entries = Files.list(root);
        DirectoryStream<Path> stream = Files.newDirectoryStream(root)) {
      System.out.println(entries.count() + " " + stream.iterator().hasNext());
    }
    // A walk closes each folder as it finishes with it.
    System.out.println(Files.walk(root).count());
  }

  static void convertImages() throws IOException {
    var jpeg = new ByteArrayOutputStream();
    ImageIO.write(IMAGE, "jpeg", jpeg);
    ImageIO.read(new ByteArrayInputStream(jpeg.toByteArray()));
    ImageIO.getImageReadersByFormatName("png").next();

    var tiff = new ByteArrayOutputStream();
    ImageWriter writer = ImageIO.getImageWritersByFormatName("tiff").next();
    try (ImageOutputStream out = ImageIO.createImageOutputStream(tiff)) {
      ImageWriteParam embedding = writer.getDefaultWriteParam();
      embedding.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
      embedding.setCompressionType("JPEG");
      writer.setOutput(out);
      writer.write(null, new IIOImage(IMAGE, null, null), embedding);
    }
    writer.dispose();
    ImageIO.read(new ByteArrayInputStream(tiff.toByteArray()));
  }

  static void countEntries(Path folder) throws IOException {
    System.out.println(Files.list(folder).count());
  }

  static void stopWalking(Path root) throws IOException {
    System.out.println(Files.walk(root).findFirst());
  }

  static void dropReader() {
    ImageIO.getImageReadersByFormatName("jpeg").next();
  }

  static void dropWriter() {
    ImageIO.getImageWritersByFormatName("jpeg").next();
  }
}
