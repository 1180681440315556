package programs.handles;

import java.nio.ByteBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.system.libffi.FFIType;

public final class LwjglClean {
  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 100; i++) {
      ByteBuffer text = MemoryUtil.memRealloc(MemoryUtil.memUTF8("text"), 1 << 20);
      if (!MemoryUtil.memUTF8(text, 4).equals("text")) {
        throw new AssertionError("realloc lost the bytes");
      }
      MemoryUtil.memFree(text.position(2));
      MemoryUtil.memAlignedFree(MemoryUtil.memAlignedAlloc(64, 1 << 20));
      FFIType.calloc().free();
    }
    MemoryUtil.nmemFree(0);
    MemoryUtil.getAllocator(true).free(MemoryUtil.nmemAlloc(8));
    Thread worker = new Thread(LwjglClean::useStack);
    worker.start();
    worker.join();
    useStack();
  }

  static void useStack() {
    try (MemoryStack stack = MemoryStack.stackPush()) {
      stack.mallocInt(4).put(0, 1);
    }
  }
}
