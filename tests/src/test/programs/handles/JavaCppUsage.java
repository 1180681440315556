package handles;

import java.nio.ByteBuffer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.PointerScope;

final class JavaCppUsage implements Usage {
  @Override
  public void buggy() {
    for (int i = 0; i < 4; i++) {
      dropPointer();
    }
    try (PointerScope scope = new PointerScope()) {
      retainPastTheScope();
    }
  }

  private static void dropPointer() {
    new IntPointer(100).put(0, 1);
  }

  private static void retainPastTheScope() {
    new BytePointer(64).retainReference();
  }

  @Override
  public void clean() throws InterruptedException {
    Pointer kept;
    try (PointerScope scope = new PointerScope()) {
      dropPointer();
      kept = new BytePointer("text").retainReference();
    }
    kept.close();
    new BytePointer(8).deallocate();
    new IntPointer(new BytePointer(8)).close();
    new BytePointer(ByteBuffer.allocateDirect(8)).get();
    new PointerPointer<BytePointer>("made", "inside").close();
    try (BytePointer whole = new BytePointer(16)) {
      whole.getPointer(8).get();
    }
    Usage.collect();
  }
}
