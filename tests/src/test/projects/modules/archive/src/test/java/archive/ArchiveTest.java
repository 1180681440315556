package archive;

import codec.Packer;
import org.junit.Test;

public class ArchiveTest {
  @Test
  public void forgetsToo() {
    new Packer();
  }
}
