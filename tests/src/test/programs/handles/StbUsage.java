package handles;

import java.nio.ByteBuffer;
import org.lwjgl.stb.STBImage;
import org.lwjgl.system.MemoryUtil;

/** One of the C libraries that share LWJGL's allocator. */
final class StbUsage implements Usage {
  @Override
  public void buggy() {
    ByteBuffer lost = blankImage();
    STBImage.stbi_is_hdr_from_memory(lost);
    STBImage.stbi_image_free(blankImage());
  }

  private static ByteBuffer blankImage() {
    return MemoryUtil.memCalloc(256);
  }

  @Override
  public void clean() {
    ByteBuffer[] images = {blankImage(), blankImage(), blankImage()};
    MemoryUtil.memFree(images[0]);
    STBImage.stbi_image_free(images[1]);
    STBImage.stbi_image_free(images[2]);
  }
}
