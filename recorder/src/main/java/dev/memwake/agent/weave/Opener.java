package dev.memwake.agent.weave;

import java.lang.reflect.AccessibleObject;
import java.util.function.Consumer;

/** Runs in a class loader of its own, which is all that the JDK's packages are opened to. */
public final class Opener implements Consumer<AccessibleObject> {
  @Override
  public void accept(AccessibleObject member) {
    member.setAccessible(true);
  }
}
