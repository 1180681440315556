package dev.memwake.analyzer.model.event;

/** An Allocate, a Free or a Reclassify event. */
public final class BlockEvent {
  /** Which event it is. */
  public enum Type {
    ALLOCATE,
    FREE,
    RECLASSIFY
  }

  public Type type = Type.ALLOCATE;
  public long time;
  public long run;
  public long block;
  public long census;
  public long size;
  public float weight = 1;
  public int origin;

  /** Only for {@link Type#ALLOCATE}. */
  public long address;

  /** Only for {@link Type#RECLASSIFY}. */
  public int previousOrigin;
}
