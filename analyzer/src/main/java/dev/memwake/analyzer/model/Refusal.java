package dev.memwake.analyzer.model;

/** The input cannot be used. The message is one line with the cause and the next step. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Refusal(String message) {
    super(message);
  }
}
