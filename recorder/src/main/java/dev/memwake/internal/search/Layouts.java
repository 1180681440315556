package dev.memwake.internal.search;

import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.search.Layout.Shape;
import dev.memwake.internal.search.SearchContext.Landmark;
import dev.memwake.internal.stack.FrameRules;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;

/** The layouts of the classes that one walk meets. It is dropped with the walk, and so are they. */
final class Layouts {
  private static final int HEAP_PER_EDGE = 160;

  /** What a class keeps for others. */
  private static final List<String> OF_A_CLASS =
      List.of("classLoader", "classValueMap", "classData");

  private final SearchContext context;
  private final Goal goal;
  private final HeapRoom room;
  private final IdentityHashMap<Class<?>, Layout> layouts = new IdentityHashMap<>();
  private final IdentityHashMap<Class<?>, Fields.Declared> declared = new IdentityHashMap<>();
  private boolean complete = true;
  private long heapTaken;

  Layouts(SearchContext context, Goal goal, HeapRoom room) {
    this.context = context;
    this.goal = goal;
    this.room = room;
  }

  /** False if the walk met a class whose fields could not all be read. */
  boolean isComplete() {
    return complete;
  }

  long heapTaken() {
    return heapTaken;
  }

  Layout of(Object object) {
    Class<?> type = object.getClass();
    Layout layout = layouts.get(type);
    if (layout == null) {
      layout = read(type);
      long bytes = (1L + layout.references.length + layout.longs.length) * HEAP_PER_EDGE;
      room.take(bytes);
      heapTaken += bytes;
      layouts.put(type, layout);
    }
    return layout;
  }

  /** The same for what an edge has led to. */
  Layout of(Object object, Edge edge) {
    Layout layout = edge.lastLayout;
    if (layout == null || layout.type != object.getClass()) {
      layout = of(object);
      edge.lastLayout = layout;
    }
    return layout;
  }

  /** A class's static fields, without those that have any of these modifiers. */
  Layout staticsOf(Class<?> type, int without) {
    return layout(
        type,
        Shape.OBJECT,
        isRecorders(type) ? List.of() : List.of(type),
        slot -> Modifier.isStatic(slot.modifiers) && (slot.modifiers & without) == 0);
  }

  /** The fields of any class object through which it can hold a block. */
  Layout ofClasses() {
    return layout(
        Class.class, Shape.OBJECT, List.of(Class.class), slot -> OF_A_CLASS.contains(slot.name));
  }

  Code codeOf(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader()
        ? Code.JDK
        : context.rules().codeOf(type.getName());
  }

  private Layout read(Class<?> type) {
    Shape shape = goal.enters(type) ? shapeOf(type) : Shape.LEAF;
    if (shape == Shape.OBJECT_ARRAY || shape == Shape.DATA_ARRAY) {
      return new Layout(
          type, shape, false, goal.wants(type), List.of(Edge.toElementsOf(type)), List.of());
    }
    List<Class<?>> lineage = new ArrayList<>();
    if (shape != Shape.LEAF && shape != Shape.BOXED_LONG && shape != Shape.ENTRY) {
      for (Class<?> each = type; each != null; each = each.getSuperclass()) {
        // Of a reference's own fields only a phantom's link in its queue is followed.
        if (each != Reference.class || shape == Shape.PHANTOM_REFERENCE) {
          lineage.add(each);
          declared.computeIfAbsent(each, this::fieldsOf);
        }
      }
    }
    return layout(type, shape, lineage, slot -> !Modifier.isStatic(slot.modifiers));
  }

  private Layout layout(
      Class<?> type, Shape shape, List<Class<?>> lineage, Predicate<Fields.Slot> chosen) {
    List<Edge> references = new ArrayList<>();
    List<Edge> longs = new ArrayList<>();
    for (Class<?> declaring : lineage) {
      Fields.Declared known = declared.get(declaring);
      Fields.Declared fields = known == null ? fieldsOf(declaring) : known;
      complete &= fields.complete();
      boolean own = codeOf(declaring) == Code.OWN;
      for (Fields.Slot slot : fields.slots()) {
        if (!chosen.test(slot) || (declaring == Reference.class && !slot.name.equals("next"))) {
          continue;
        }
        if (!slot.isLong) {
          Landmark landmark = context.landmarks().of(declaring, slot.name);
          references.add(new Edge(type, declaring, slot, own, landmark));
        } else if (goal.wantsAddresses()) {
          longs.add(new Edge(type, declaring, slot, own, Landmark.NONE));
        }
      }
    }
    return new Layout(type, shape, codeOf(type) == Code.OWN, goal.wants(type), references, longs);
  }

  private Fields.Declared fieldsOf(Class<?> type) {
    return Fields.of(type, context.classes().fieldsOf(type));
  }

  private Shape shapeOf(Class<?> type) {
    if (type.isArray()) {
      return shapeOfArray(type);
    }
    if (type == Long.class) {
      return Shape.BOXED_LONG;
    }
    if (Entry.class.isAssignableFrom(type)) {
      return Shape.ENTRY;
    }
    if (type == String.class || type == Integer.class || type == Class.class || isRecorders(type)) {
      return Shape.LEAF;
    }
    if (Reference.class.isAssignableFrom(type)) {
      return shapeOfReference(type);
    }
    return Thread.class.isAssignableFrom(type) ? Shape.THREAD : Shape.OBJECT;
  }

  private Shape shapeOfArray(Class<?> type) {
    if (type == long[].class || type == int[].class || type == byte[].class) {
      return goal.wantsAddresses() ? Shape.DATA_ARRAY : Shape.LEAF;
    }
    return type.getComponentType().isPrimitive() ? Shape.LEAF : Shape.OBJECT_ARRAY;
  }

  private static Shape shapeOfReference(Class<?> type) {
    if (PhantomReference.class.isAssignableFrom(type)) {
      return Shape.PHANTOM_REFERENCE;
    }
    if (SoftReference.class.isAssignableFrom(type)) {
      return Shape.SOFT_REFERENCE;
    }
    // The JDK allows no other kind of reference than these four.
    return WeakReference.class.isAssignableFrom(type) ? Shape.OBJECT : Shape.FINAL_REFERENCE;
  }

  /** The ledger refers to every block. The library's public classes are the program's to hold. */
  private static boolean isRecorders(Class<?> type) {
    return FrameRules.isMemwake(type.getName()) && !type.getPackageName().equals("dev.memwake");
  }
}
