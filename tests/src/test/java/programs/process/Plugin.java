package programs.process;

/** Loaded again by each plug-in loader, which its static field then refers to. */
public final class Plugin {
  public static final Plugin INSTANCE = new Plugin();

  private Plugin() {}
}
