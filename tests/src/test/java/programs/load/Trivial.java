package programs.load;

/** Does nothing but start. */
public final class Trivial {
  public static void main(String[] args) {
    System.out.println("Hello");
  }
}
