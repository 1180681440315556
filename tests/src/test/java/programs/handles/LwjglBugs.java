package programs.handles;

import java.nio.ByteBuffer;
import org.lwjgl.BufferUtils;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.system.libffi.FFIType;

public final class LwjglBugs {
  static ByteBuffer direct;

  public static void main(String[] args) {
    leakFloats();
    leakFloats();
    leakGrown(MemoryUtil.memAlloc(10));
    leakAligned();
    leakStruct();

    ByteBuffer twice = allocate();
    MemoryUtil.memFree(twice);
    freeAgain(twice);

    ByteBuffer stale = allocateToGrow();
    MemoryUtil.memFree(stale);
    growAfterFree(stale);

    freeASlice();

    direct = createDirect();
    freeWhatTheCollectorOwns(direct);
  }

  static void leakFloats() {
    MemoryUtil.memCallocFloat(25);
  }

  static void leakGrown(ByteBuffer small) {
    MemoryUtil.memRealloc(small, 500);
  }

  static void leakAligned() {
    MemoryUtil.memAlignedAlloc(64, 128);
  }

  static void leakStruct() {
    FFIType.calloc();
  }

  static ByteBuffer allocate() {
    return MemoryUtil.memAlloc(40);
  }

  static void freeAgain(ByteBuffer buffer) {
    MemoryUtil.memFree(buffer);
  }

  static ByteBuffer allocateToGrow() {
    return MemoryUtil.memAlloc(50);
  }

  static void growAfterFree(ByteBuffer buffer) {
    MemoryUtil.memFree(MemoryUtil.memRealloc(buffer, 100));
  }

  static void freeASlice() {
    MemoryUtil.memFree(MemoryUtil.memAlloc(70).position(16).slice());
  }

  static ByteBuffer createDirect() {
    return BufferUtils.createByteBuffer(60);
  }

  static void freeWhatTheCollectorOwns(ByteBuffer buffer) {
    MemoryUtil.memFree(buffer);
  }
}
