package dev.memwake.internal.verdict;

/** How a search treats the objects of one class. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and is read for every object.
record Layout(
    Shape shape, int id, boolean own, boolean mayBeOwner, Step[] references, Step[] words) {
  enum Shape {
    /** It leads nowhere. */
    LEAF,
    OBJECT,
    ARRAY,
    WORD_ARRAY,
    BOXED_WORD,
    THREAD,
    /** The ledger's entry, as the library's {@code Block} has it. */
    ENTRY,
    SOFT_REFERENCE,
    PHANTOM_REFERENCE,
    /** The JDK's note of an object that has a finalizer. */
    FINAL_REFERENCE
  }
}
