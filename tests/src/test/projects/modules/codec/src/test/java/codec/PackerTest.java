package codec;

import org.junit.Test;

public class PackerTest {
  @Test
  public void closes() {
    new Packer().close();
  }

  @Test
  public void forgets() {
    new Packer();
  }
}
