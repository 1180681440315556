package dev.memwake.format;

/** The sources whose blocks the recorder and the analyzer both treat in a way of their own. */
public final class SourceNames {
  public static final String THREAD = "thread";
  public static final String CLASS_LOADER = "class-loader";
  public static final String MALLOC = "malloc";
  public static final String MAPPING = "mapping";
  public static final String NETTY = "netty";

  private SourceNames() {}
}
