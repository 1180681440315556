package dev.memwake.internal.verdict;

import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.stack.FrameRules;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** The layouts of the classes that one search meets. It is dropped with it, and so are they. */
final class Layouts {
  private static final Step[] NONE = {};

  /** Of a reference's own fields only the link in its queue is followed, and never the referent. */
  private static final String QUEUE_LINK = "next";

  /** What a class keeps for others. */
  private static final List<String> OF_A_CLASS =
      List.of("classLoader", "classValueMap", "classData");

  private final Fields fields;
  private final FrameRules rules;
  private final Set<Class<?>> ownerClasses;
  private final IdentityHashMap<Class<?>, Layout> layouts = new IdentityHashMap<>();
  private final IdentityHashMap<Class<?>, List<Fields.Slot>> slots = new IdentityHashMap<>();
  private boolean complete = true;

  Layouts(Fields fields, FrameRules rules, Set<Class<?>> ownerClasses) {
    this.fields = fields;
    this.rules = rules;
    this.ownerClasses = ownerClasses;
  }

  /** False if the fields of some class could not be listed. */
  boolean isComplete() {
    return complete;
  }

  Layout of(Object object) {
    Class<?> type = object.getClass();
    Layout layout = layouts.get(type);
    if (layout == null) {
      layout = read(type);
      layouts.put(type, layout);
    }
    return layout;
  }

  /** The layout of a class's static fields, which are read from the class itself. */
  Layout staticsOf(Class<?> type) {
    List<Step> references = new ArrayList<>();
    List<Step> words = new ArrayList<>();
    if (!type.isArray() && !isRecorders(type)) {
      addSteps(type, type, true, references, words);
    }
    return layout(Layout.Shape.OBJECT, type, references, words);
  }

  /** The same without the constants, which a class is not expected to clear. */
  Layout variablesOf(Class<?> type) {
    Set<String> constants = new HashSet<>();
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isFinal(field.getModifiers())) {
        constants.add(field.getName());
      }
    }
    List<Step> references = new ArrayList<>();
    List<Step> words = new ArrayList<>();
    addSteps(type, type, true, references, words);
    references.removeIf(step -> constants.contains(step.name));
    words.removeIf(step -> constants.contains(step.name));
    return layout(Layout.Shape.OBJECT, type, references, words);
  }

  /** The fields of any class object through which it can hold a block. */
  Layout ofClasses() {
    List<Step> references = new ArrayList<>();
    addSteps(Class.class, Class.class, false, references, new ArrayList<>());
    references.removeIf(step -> !OF_A_CLASS.contains(step.name));
    return layout(Layout.Shape.OBJECT, Class.class, references, List.of());
  }

  boolean isOwn(Class<?> type) {
    return codeOf(type) == Code.OWN;
  }

  Code codeOf(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader()
        ? Code.JDK
        : rules.codeOf(type.getName());
  }

  private Layout read(Class<?> type) {
    Layout.Shape shape = shapeOf(type);
    List<Step> references = new ArrayList<>();
    List<Step> words = new ArrayList<>();
    switch (shape) {
      case ARRAY -> references.add(Step.toElementOf(type));
      case WORD_ARRAY -> words.add(Step.toElementOf(type));
      case LEAF, BOXED_WORD, ENTRY -> {}
      default -> {
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
          addSteps(type, each, false, references, words);
        }
        boolean queued = shape == Layout.Shape.PHANTOM_REFERENCE;
        references.removeIf(
            step -> step.declaring == Reference.class && !(queued && step.name.equals(QUEUE_LINK)));
      }
    }
    return layout(shape, type, references, words);
  }

  private Layout layout(
      Layout.Shape shape, Class<?> type, List<Step> references, List<Step> words) {
    return new Layout(
        shape,
        layouts.size(),
        isOwn(type),
        ownerClasses.contains(type),
        references.toArray(NONE),
        words.toArray(NONE));
  }

  private void addSteps(
      Class<?> from, Class<?> type, boolean statics, List<Step> references, List<Step> words) {
    List<Fields.Slot> declared = slots.containsKey(type) ? slots.get(type) : fields.of(type);
    if (!statics) {
      slots.put(type, declared);
    }
    if (declared == null) {
      complete = false;
      return;
    }
    boolean own = isOwn(type);
    for (Fields.Slot slot : declared) {
      if (slot.isStatic() == statics) {
        (slot.isLong() ? words : references).add(new Step(from, type, slot, own));
      }
    }
  }

  private static Layout.Shape shapeOf(Class<?> type) {
    if (type.isArray()) {
      if (type == long[].class) {
        return Layout.Shape.WORD_ARRAY;
      }
      return type.getComponentType().isPrimitive() ? Layout.Shape.LEAF : Layout.Shape.ARRAY;
    }
    if (type == Long.class) {
      return Layout.Shape.BOXED_WORD;
    }
    if (Entry.class.isAssignableFrom(type)) {
      return Layout.Shape.ENTRY;
    }
    if (type == String.class || type == Integer.class || type == Class.class || isRecorders(type)) {
      return Layout.Shape.LEAF;
    }
    if (Reference.class.isAssignableFrom(type)) {
      return shapeOfReference(type);
    }
    return Thread.class.isAssignableFrom(type) ? Layout.Shape.THREAD : Layout.Shape.OBJECT;
  }

  private static Layout.Shape shapeOfReference(Class<?> type) {
    if (PhantomReference.class.isAssignableFrom(type)) {
      return Layout.Shape.PHANTOM_REFERENCE;
    }
    if (SoftReference.class.isAssignableFrom(type)) {
      return Layout.Shape.SOFT_REFERENCE;
    }
    // The JDK allows no other kind of reference than these four.
    return WeakReference.class.isAssignableFrom(type)
        ? Layout.Shape.OBJECT
        : Layout.Shape.FINAL_REFERENCE;
  }

  /** The ledger refers to every block. The library's public classes are the program's to hold. */
  private static boolean isRecorders(Class<?> type) {
    return FrameRules.isMemwake(type.getName()) && !type.getPackageName().equals("dev.memwake");
  }
}
