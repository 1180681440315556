package dev.memwake.agent.weave;

/** Where in a method an advice runs. */
public sealed interface Point {
  /** First. The advice may skip the method, unless that is a constructor. */
  Point ENTRY = new Entry();

  /** At each return. The advice may replace the result. */
  Point RETURN = new Return();

  /** When the method throws: a constructor, after its first call. The advice sees no arguments. */
  Point THROW = new Throw();

  /** In a constructor, as soon as that of the superclass has returned. */
  Point CONSTRUCTED = new Constructed();

  /** See {@link #ENTRY}. */
  record Entry() implements Point {}

  /** See {@link #RETURN}. */
  record Return() implements Point {}

  /** See {@link #THROW}. */
  record Throw() implements Point {}

  /** See {@link #CONSTRUCTED}. */
  record Constructed() implements Point {}

  /** First, with this argument as the subject. */
  record Argument(int index) implements Point {}

  /** Before each call of a method with this name. There must be one. */
  record BeforeCall(String name) implements Point {}

  /** Wherever an object is made whose class has this simple name. */
  record New(String simpleName) implements Point {}

  /**
   * Before each read of the field or call of its getter. The subject is the object that is read.
   */
  record Read(String field, String getter) implements Point {}
}
