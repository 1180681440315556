package dev.memwake.internal.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stacks;
import fixtures.Shop;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SearchTest {
  private static final long ADDRESS = 0x7000_0000_1000L;
  private static final BlockType RAW = BlockType.memory("test", Ownership.PROGRAM);

  /** The agent is not there to note fields, so they are all listed by reflection. */
  private static final Verdicts.Heap HEAP =
      new Verdicts.Heap() {
        @Override
        public Class<?>[] loadedClasses() {
          return new Class<?>[] {Shop.class};
        }

        @Override
        public String fieldsOf(Class<?> type) {
          return null;
        }
      };

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.parse("fixtures")));
  private final Shop shop = new Shop();

  @BeforeAll
  static void takeTheAgentsAccess() throws ReflectiveOperationException {
    Field instance = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    var unsafe = (sun.misc.Unsafe) instance.get(null);
    Field trusted = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
    UnsafeAccess.useInternal(
        (MethodHandles.Lookup)
            unsafe.getObject(unsafe.staticFieldBase(trusted), unsafe.staticFieldOffset(trusted)));
  }

  @BeforeEach
  void plantTheRoot() {
    Shop.root = shop;
  }

  @AfterEach
  void clearTheRoot() {
    Shop.root = null;
  }

  @Test
  void anAddressIsFoundInAFieldABoxOrAnArrayAndInsideItsBlock() {
    for (Object keeper : List.of(new Shop.Page(ADDRESS), ADDRESS, new long[] {0, ADDRESS + 63})) {
      shop.one = keeper;
      assertThat(holderOf(block()).path().steps().get(1)).startsWith("fixtures.Shop.one");
    }
    shop.one = new Shop.Page(ADDRESS + 64);
    assertThat(holderOf(block()).place()).isNotEqualTo(Holder.Place.FIELD);
  }

  @Test
  void aCollectionIsOneStepAndShowsNoKey() {
    IntStream.range(0, 100).forEach(key -> shop.orders.put("key" + key, new Object()));
    shop.orders.put("mine", new ArrayList<>(List.of(new Shop.Page(ADDRESS))));

    Holder holder = holderOf(block());

    assertThat(holder.place()).isEqualTo(Holder.Place.OWN_COLLECTION);
    assertThat(holder.path().steps())
        .containsExactly(
            "static fixtures.Shop.root",
            "fixtures.Shop.orders",
            "in a java.util.HashMap",
            "fixtures.Shop$Page.address");
  }

  @Test
  void aPoolAThreadLocalAndAWaitingTaskAreNoPiles() throws InterruptedException {
    shop.idle.add(ADDRESS);
    assertThat(holderOf(block()).place()).isEqualTo(Holder.Place.POOL);
    shop.idle.clear();

    shop.local.set(new Shop.Page(ADDRESS));
    assertThat(holderOf(block()).place()).isEqualTo(Holder.Place.FIELD);
    shop.local.remove();

    var executor = new ThreadPoolExecutor(1, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    executor.getQueue().put(new FutureTask<>(() -> {}, new Shop.Page(ADDRESS)));
    shop.one = executor;
    assertThat(holderOf(block()).place()).isEqualTo(Holder.Place.IN_USE);
  }

  @Test
  void aWeakReferenceHoldsNothingAndASoftOneDoes() {
    Object owner = new Object();
    Entry entry = new Entry(ledger.birth(RAW, 1), 0);
    ledger.watch(entry, owner);

    shop.one = new WeakReference<>(owner);
    assertThat(holderOf(entry).place()).isEqualTo(Holder.Place.NOWHERE);
    shop.one = new SoftReference<>(List.of(owner));
    assertThat(holderOf(entry).path().steps()).contains("fixtures.Shop.one");
    Reference.reachabilityFence(owner);
  }

  @Test
  void aCleanerIsDueStuckOrWaitingByWhoHoldsItsObject() {
    Object owner = new Object();
    shop.one = new Shop.Phantom(owner, new Shop.Page(ADDRESS));
    assertThat(holderOf(block()).place()).isEqualTo(Holder.Place.DUE_CLEANER);

    shop.orders.put(1, owner);
    assertThat(holderOf(block()).place()).isEqualTo(Holder.Place.CLEANER);

    shop.orders.clear();
    shop.one = new Shop.Phantom(owner, List.of(owner, ADDRESS));
    assertThat(holderOf(block()).place()).isEqualTo(Holder.Place.STUCK_CLEANER);
  }

  /** Among this many objects some share an identity hash, and the list outgrows any stack. */
  @Test
  void nothingIsMissedInALargeOrDeepHeap() {
    List<Entry> entries = new ArrayList<>();
    Object[] wide = new Object[400_000];
    Shop.Link deep = null;
    Birth birth = ledger.birth(RAW, 8);
    for (int i = 0; i < wide.length; i++) {
      entries.add(new Entry(birth, ADDRESS + 32L * i));
      entries.add(new Entry(birth, ADDRESS + 32L * i + 16));
      wide[i] = Optional.of(new Shop.Page(ADDRESS + 32L * i));
      deep = new Shop.Link(new Shop.Page(ADDRESS + 32L * i + 16), deep);
    }
    shop.one = List.of(wide, deep);

    Search search = search(entries);

    assertThat(IntStream.range(0, entries.size()).filter(index -> search.routeTo(index) == null))
        .isEmpty();
  }

  @Test
  void aSearchThatIsCutShortProvesNothingLost() {
    shop.one = IntStream.range(0, 1000).mapToObj(Optional::of).toList();
    Search search = new Search(List.of(block()), new Fields(HEAP), ledger.stacks().rules());

    search.from(shop, 100);

    assertThat(search.holderOf(0)).isEqualTo(Holder.UNKNOWN);
  }

  private Entry block() {
    return new Entry(ledger.birth(RAW, 64), ADDRESS);
  }

  private Holder holderOf(Entry entry) {
    return search(List.of(entry)).holderOf(0);
  }

  private Search search(List<Entry> entries) {
    Search search = new Search(entries, new Fields(HEAP), ledger.stacks().rules());
    search.everywhere(List.of(), HEAP.loadedClasses(), List.of());
    return search;
  }
}
