package programs.handles;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Blocks from one site, of which Java frees some, C frees two, and one is lost. */
@SuppressWarnings("restricted")
public final class GivenToC {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final FunctionDescriptor TAKES_POINTER = FunctionDescriptor.ofVoid(ADDRESS);
  private static final MethodHandle CALLOC =
      LINKER.downcallHandle(symbol("calloc"), FunctionDescriptor.of(ADDRESS, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle FREE = LINKER.downcallHandle(symbol("free"), TAKES_POINTER);
  private static final MethodHandle READ = LINKER.downcallHandle(symbol("strlen"), TAKES_POINTER);
  private static final MethodHandle ANY = LINKER.downcallHandle(TAKES_POINTER);

  public static void main(String[] args) throws Throwable {
    MethodHandle takeOver =
        LINKER.downcallHandle(symbol("freeaddrinfo"), FunctionDescriptor.ofVoid(JAVA_LONG));
    MemorySegment[] nodes = new MemorySegment[5];
    for (int i = 0; i < nodes.length; i++) {
      nodes[i] = node();
      READ.invokeExact(nodes[i]);
    }
    FREE.invokeExact(nodes[0]);
    FREE.invokeExact(nodes[1]);
    takeOver.invokeExact(nodes[2].address());
    ANY.invokeExact(symbol("freeaddrinfo"), nodes[3]);
  }

  static MemorySegment node() throws Throwable {
    return (MemorySegment) CALLOC.invokeExact(1L, 64L);
  }

  private static MemorySegment symbol(String name) {
    return LINKER.defaultLookup().find(name).orElseThrow();
  }
}
