package library;

import static library.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.memwake.Zombies;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ZombiesTest {
  interface Cursor extends Closeable {
    int next() throws IOException;

    Cursor rewind();

    boolean isClosed();

    boolean isOpen();

    boolean isEmpty();
  }

  static final class Rows implements Cursor {
    IOException failure;
    int closes;

    @Override
    public int next() throws IOException {
      if (failure != null) {
        throw failure;
      }
      return 7;
    }

    @Override
    public Cursor rewind() {
      return this;
    }

    @Override
    public boolean isClosed() {
      return closes > 0;
    }

    @Override
    public boolean isOpen() {
      return closes == 0;
    }

    @Override
    public boolean isEmpty() {
      return false;
    }

    @Override
    public void close() throws IOException {
      next();
      closes++;
    }
  }

  private final Rows rows = new Rows();
  private final Cursor cursor = open();

  @Test
  void aCallAfterCloseNamesTheMethodTheClassAndBothPlaces() throws IOException {
    assertThat(cursor.next()).isEqualTo(7);
    finish();

    assertError("zombie-call", cursor::next)
        .containsSubsequence(
            "next() called on released library.ZombiesTest$Rows@"
                + Integer.toHexString(System.identityHashCode(cursor)),
            "called by",
            "released by",
            "ZombiesTest.finish(",
            "allocated by",
            "ZombiesTest.open(");
    assertError("zombie-call", cursor::isEmpty);
  }

  @Test
  void harmlessQuestionsStayLegal() throws IOException {
    Set<Cursor> open = new HashSet<>(Set.of(cursor));
    cursor.close();
    cursor.close();

    assertThat(rows.closes).isOne();
    assertThat(cursor.isClosed()).isTrue();
    assertThat(cursor.isOpen()).isFalse();
    assertThat(cursor.toString()).contains("Rows");
    assertThat(open.remove(cursor)).isTrue();
    assertThat(cursor.equals(open())).isFalse();
  }

  @Test
  void exceptionsPassThroughUnchanged() throws IOException {
    rows.failure = new IOException("disk");
    assertThatThrownBy(cursor::next).isSameAs(rows.failure);
    assertThatThrownBy(cursor::close).isSameAs(rows.failure);

    rows.failure = null;
    cursor.close();
    assertThat(rows.closes).isOne();
  }

  @Test
  void aFluentMethodReturnsTheStandIn() {
    assertThat(cursor.rewind()).isSameAs(cursor);
  }

  @Test
  void releaseLetsTheRealObjectGo() {
    List<String> real = new ArrayList<>(List.of("a"));
    WeakReference<Object> watch = new WeakReference<>(real);
    List<?> list = Zombies.track(List.class, real);
    assertThat(list.equals(List.of("a"))).isTrue();

    real = null;
    Zombies.release(list);
    Zombies.release(list);
    System.gc();
    assertThat(watch.get()).isNull();
    assertError("zombie-call", list::size);
  }

  @Test
  void whatCannotBeTrackedIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Zombies.track(Rows.class, rows))
        .withMessageContaining("zombies=");
    assertThatIllegalArgumentException().isThrownBy(() -> Zombies.release(rows));
  }

  private Cursor open() {
    return Zombies.track(Cursor.class, rows);
  }

  private void finish() throws IOException {
    cursor.close();
  }
}
