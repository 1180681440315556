package dev.memwake.internal.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.heap.DirectBuffers;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.search.CleanerClaims.Readiness;
import dev.memwake.internal.stack.Stacks;
import fixtures.AgentAccess;
import fixtures.Service;
import fixtures.Shop;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SearchTest {
  private static final long ADDRESS = 0x7000_0000_1000L;
  private static final BlockType RAW = BlockType.memory("test", Ownership.PROGRAM);

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.parse("fixtures")));
  private final SearchContext context =
      new SearchContext(
          AgentAccess.to(Shop.class, Shop.Phantom.class),
          ledger.stacks().rules(),
          (type, field) -> SearchContext.Landmark.NONE);
  private final Shop shop = new Shop();

  @BeforeEach
  void plantTheRoot() {
    Shop.root = shop;
  }

  @AfterEach
  void clearTheRoot() {
    Shop.root = null;
  }

  @Test
  void anAddressIsFoundWhereverTheHeapCanKeepIt() {
    List<Object> keepers =
        List.of(
            new Shop.Page(ADDRESS),
            new Shop.Page(ADDRESS | 0xBEEFL << 48 | 1),
            ADDRESS,
            new long[] {0, ADDRESS + 63},
            new int[] {7, (int) (ADDRESS >> 32), (int) ADDRESS},
            ByteBuffer.allocate(1000).putLong(333, ADDRESS),
            ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(ADDRESS));
    for (Object keeper : keepers) {
      shop.one = keeper;
      assertThat(stepsTo(block()).get(1)).startsWith("fixtures.Shop.one");
    }
    shop.one = new Shop.Page(ADDRESS + 64);
    assertThat(stepsTo(block())).isEmpty();
  }

  @Test
  void aFieldMakesABetterPathThanABufferThatCarriedTheAddress() {
    shop.one = ByteBuffer.allocate(8).putLong(ADDRESS).array();
    shop.orders.put(1, List.of(List.of(new Shop.Page(ADDRESS))));

    assertThat(stepsTo(block())).endsWith("fixtures.Shop$Page.address");
  }

  /** Blocks are read in the order of the list, and what a pool's block has in it may be stale. */
  @Test
  void aStaleCopyThatIsMetFirstHidesNoRealHolder() {
    long ofPool = UnsafeMemory.allocate(4 * 64);
    long parent = ofPool + 64;
    long child = parent + 64;
    long table = child + 64;
    UnsafeMemory.fill(ofPool, 4 * 64, (byte) 0);
    ByteBuffer memory = DirectBuffers.view(ofPool, 4 * 64).order(ByteOrder.nativeOrder());
    memory.putLong(0, parent + 8).putLong(64, child).putLong(3 * 64, parent);
    shop.one = new long[] {ofPool, table};
    Birth birth = ledger.birth(RAW, 64);

    Search search =
        search(
            List.of(
                new Entry(ledger.birth(BlockType.memory("pool", Ownership.LIBRARY), 64), ofPool),
                new Entry(birth, parent),
                new Entry(birth, child),
                new Entry(birth, table)));
    UnsafeMemory.free(ofPool);

    assertThat(List.of(search.pathTo(1), search.pathTo(2))).containsOnly(search.pathTo(3));
  }

  @Test
  void aBufferThatCarriedANodesAddressDoesNotHoldTheRestOfItsList() {
    long head = UnsafeMemory.allocate(4 * 64);
    UnsafeMemory.fill(head, 4 * 64, (byte) 0);
    ByteBuffer memory = DirectBuffers.view(head, 4 * 64).order(ByteOrder.nativeOrder());
    IntStream.range(0, 3).forEach(node -> memory.putLong(64 * node, head + 64L * (node + 1)));
    shop.one = new Shop.Page(head);
    shop.orders.put(1, ByteBuffer.allocate(8).putLong(head + 2 * 64).array());
    Birth birth = ledger.birth(RAW, 64);

    // The newest come first, as they do from the ledger.
    Search search =
        search(
            IntStream.of(3, 2, 1, 0)
                .mapToObj(node -> new Entry(birth, head + 64L * node))
                .toList());
    UnsafeMemory.free(head);

    assertThat(IntStream.range(0, 4).mapToObj(search::pathTo)).containsOnly(search.pathTo(3));
  }

  @Test
  void aCollectionIsOneStepAndShowsNoKey() {
    IntStream.range(0, 100).forEach(key -> shop.orders.put("key" + key, new Object()));
    shop.orders.put("mine", new ArrayList<>(List.of(new Shop.Page(ADDRESS))));

    assertThat(stepsTo(block()))
        .containsExactly(
            "static fixtures.Shop.root",
            "fixtures.Shop.orders",
            "in a java.util.HashMap",
            "fixtures.Shop$Page.address");
  }

  @Test
  void aWeakReferenceHoldsNothingAndASoftOneDoes() {
    Object owner = new Object();
    Entry entry = new Entry(ledger.birth(RAW, 1), 0);
    ledger.watch(entry, owner);

    shop.one = new WeakReference<>(owner);
    assertThat(stepsTo(entry)).isEmpty();
    shop.one = new SoftReference<>(List.of(owner));
    assertThat(stepsTo(entry)).contains("fixtures.Shop.one");
    Reference.reachabilityFence(owner);
  }

  @Test
  void aCleanerIsDueStuckOrWaitingByWhoHoldsItsObject() {
    Object owner = new Object();
    shop.one = new Shop.Phantom(owner, new Shop.Page(ADDRESS));
    assertThat(search(List.of(block())).claimOn(0).readiness()).isEqualTo(Readiness.DUE);

    shop.orders.put(1, owner);
    assertThat(search(List.of(block())).claimOn(0).readiness()).isEqualTo(Readiness.WAITING);

    shop.orders.clear();
    shop.one = new Shop.Phantom(owner, List.of(owner, ADDRESS));
    assertThat(search(List.of(block())).claimOn(0).readiness()).isEqualTo(Readiness.STUCK);
  }

  @Test
  void aSearchStopsOnceItHasFoundAllAndStillSeesTheJdksCleaners() {
    shop.one = new Shop.Page(ADDRESS);
    shop.orders.put(1, IntStream.range(0, 100_000).mapToObj(Optional::of).toList());
    Cleaner.Cleanable cleanable = Cleaner.create().register(shop, new Service.Page(ADDRESS));

    // With no time at all, a walk ends at its first look at the clock.
    Search search = run(List.of(block()), new HeapRoom(), Duration.ZERO);

    assertThat(search.coverage()).isEqualTo(Search.Coverage.COMPLETE);
    assertThat(search.claimOn(0).readiness()).isEqualTo(Readiness.WAITING);
    assertThat(search.sawAllCleaners()).isFalse();
    cleanable.clean();
  }

  /** Most of these objects go unmarked, some share an identity hash, and the rings never end. */
  @Test
  void nothingIsMissedInALargeDeepOrCircularHeap() {
    List<Entry> entries = new ArrayList<>();
    Object[] wide = new Object[300_000];
    Shop.Link deep = null;
    Map<Integer, Long> linked = new LinkedHashMap<>();
    Birth birth = ledger.birth(RAW, 8);
    for (int i = 0; i < wide.length; i++) {
      long address = ADDRESS + 48L * i;
      IntStream.of(0, 16, 32).forEach(offset -> entries.add(new Entry(birth, address + offset)));
      Object[] ring = {new Shop.Page(address), null};
      ring[1] = Optional.of(ring);
      wide[i] = ring;
      deep = new Shop.Link(new Shop.Page(address + 16), deep);
      linked.put(i, address + 32);
    }
    shop.one = List.of(wide, deep, linked);

    Search search = search(entries);

    assertThat(IntStream.range(0, entries.size()).filter(index -> search.pathTo(index) == null))
        .isEmpty();
  }

  @Test
  void aSearchThatHasNoRoomInTheHeapEndsBeforeItTakesAny() {
    shop.one = IntStream.range(0, 100_000).mapToObj(Optional::of).toList();

    assertThat(run(List.of(block()), new HeapRoom(() -> 0), null).coverage())
        .isEqualTo(Search.Coverage.CUT_SHORT);
  }

  @Test
  void aSearchNearTheMemoryLimitTakesNoTableThatIsTooLarge() {
    shop.one = IntStream.range(0, 1000).mapToObj(Optional::of).toList();

    assertThat(run(List.of(block()), new HeapRoom(() -> 64 << 20, () -> {}), null).coverage())
        .isEqualTo(Search.Coverage.COMPLETE);
    assertThat(run(List.of(block()), new HeapRoom(() -> 4 << 20, () -> {}), null).coverage())
        .isEqualTo(Search.Coverage.CUT_SHORT);
  }

  private Entry block() {
    return new Entry(ledger.birth(RAW, 64), ADDRESS);
  }

  private List<String> stepsTo(Entry entry) {
    ReferencePath path = search(List.of(entry)).pathTo(0);
    return path == null ? List.of() : path.describe().steps();
  }

  private Search search(List<Entry> entries) {
    Search search = run(entries, new HeapRoom(), null);
    assertThat(search.coverage()).isNotEqualTo(Search.Coverage.CUT_SHORT);
    return search;
  }

  private Search run(List<Entry> entries, HeapRoom room, Duration limit) {
    Search search = new Search(new Roots(context, List.of(), List::of), entries, room, limit);
    search.run(ledger.origins(), entry -> false, false);
    return search;
  }
}
