package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Puts hooks into the methods that one section's descriptions name. */
final class HandleHooks {
  private final SourceContext context;
  private final Section section;
  private final Consumer<Class<?>> beforeBirth;
  private final Handles<HandleEntry> handles;
  private final HandleTracker tracker;
  private final ZombieCalls zombieCalls;
  private final NativeUses nativeUses;
  private final HookedReleases releases;

  private final ClassValue<HandleClass> classes =
      new ClassValue<>() {
        @Override
        protected HandleClass computeValue(Class<?> type) {
          return describe(type);
        }
      };

  /** The descriptions that cover a class, and those of them for which it has a hooked release. */
  private record HandleClass(List<Description> descriptions, List<Description> withOwnRelease) {}

  /** Hooks a method for the descriptions that name it with one subject. */
  private interface Hooker {
    void hook(Target type, Target.Method method, int subject, List<Description> naming);
  }

  /** The consumer hears of each class before its first handle is born. */
  HandleHooks(
      SourceContext context,
      Section section,
      HookedReleases releases,
      Consumer<Class<?>> beforeBirth) {
    this.releases = releases;
    this.context = context;
    this.section = section;
    this.beforeBirth = beforeBirth;
    this.handles = new Handles<>(context);
    this.tracker = new HandleTracker(context, handles, section);
    this.nativeUses = new NativeUses(context, handles, section);
    this.zombieCalls = new ZombieCalls(context, handles, nativeUses);
  }

  /** For a class that these descriptions name, or that extends one that they do. */
  void hookConstructors(Target type, List<Description> matching) {
    String signature = MethodPattern.CONSTRUCTOR + "(";
    if (!type.declares(signature) || matching.stream().noneMatch(Description::isConstructed)) {
      return;
    }
    Advice born =
        call -> {
          if (!handles.isTracked(call.self())) {
            born(call.self(), Description::isConstructed);
          }
          tracker.noteParent(call.self(), call);
        };
    if (section.library() != null) {
      type.after(signature, Gate.ARMED, born);
    } else {
      // Only the constructors of an object's own class know whether it will be finished.
      String name = type.name();
      Gate own = Gate.when(made -> context.isTracking() && made.getClass().getName().equals(name));
      boolean late = matching.stream().anyMatch(Description::readsFields);
      type.at(late ? Point.RETURN : Point.CONSTRUCTED, signature, own, born);
    }
    type.after(signature, Gate.when(handles::isTracked), call -> tracker.noteFields(call.self()));
    type.onThrow(signature, call -> tracker.end(call.self(), false));
  }

  /** The flag says whether handles have this class's methods. */
  void hookMethods(Target type, boolean inHandle) {
    hookNamed(type, inHandle, description -> description.makers, this::hookMaker);
    hookReleases(type, inHandle);
    hookNamed(type, inHandle, description -> description.givers, this::hookGiver);
    hookNamed(type, inHandle, description -> description.uses, this::hookUse);
    if (inHandle || section.library() != null) {
      nativeUses.hook(type);
    }
    if (inHandle) {
      zombieCalls.hook(type, section.descriptions());
    }
  }

  void hookReleases(Target type, boolean inHandle) {
    for (Description description : section.descriptions()) {
      description.releasers.forEach(release -> release.requireIn(type));
    }
    hookNamed(type, inHandle, description -> description.releasers, this::hookRelease);
    hookNamed(type, inHandle, description -> description.counters, this::hookCountDown);
  }

  private void hookNamed(
      Target type,
      boolean inHandle,
      Function<Description, List<MethodPattern>> members,
      Hooker hooker) {
    for (Target.Method method : type.methods()) {
      // A description of subtypes cannot mean their private methods, which are their own affair.
      boolean visible = section.library() != null || !Modifier.isPrivate(method.access());
      if (!method.canBeHooked() || method.isSynthetic()) {
        continue;
      }
      Map<Integer, List<Description>> bySubject = new HashMap<>();
      for (Description description : section.descriptions()) {
        for (MethodPattern member : members.apply(description)) {
          if (member.is(type.name(), inHandle && visible, method)) {
            bySubject.computeIfAbsent(member.subject(), any -> new ArrayList<>()).add(description);
          }
        }
      }
      bySubject.forEach((subject, naming) -> hooker.hook(type, method, subject, naming));
    }
  }

  private void hookMaker(Target type, Target.Method method, int subject, List<Description> naming) {
    type.after(
        method.signature(),
        Gate.ARMED,
        call -> {
          Object made = MethodPattern.subjectOf(call, subject);
          if (made != null && (!handles.isTracked(made) || handles.isZombie(made))) {
            born(made, naming::contains);
          }
          if (made != null) {
            tracker.noteParent(made, call);
          }
        });
  }

  private void hookRelease(
      Target type, Target.Method method, int subject, List<Description> naming) {
    String signature = method.signature();
    releases.add(type, subject, naming);
    type.before(
        signature,
        subject == MethodPattern.RECEIVER ? Gate.when(tracker::mayBeCopy) : Gate.EVER_ARMED,
        call -> tracker.releasingCopy(MethodPattern.subjectOf(call, subject), naming));
    List<Description> unguarded = naming.stream().filter(each -> each.isIllegal(method)).toList();
    if (!unguarded.isEmpty()) {
      onSubject(
          type, Point.ENTRY, method, subject, unguarded, (call, it) -> nativeUses.releasing(it));
    }
    if (subject != MethodPattern.RECEIVER) {
      onSubject(type, Point.RETURN, method, subject, naming, (call, it) -> tracker.end(it, true));
      return;
    }
    // An overload may close the whole, as with a timeout, or only a part.
    boolean whole = method.descriptor().startsWith("()");
    onSubject(type, Point.ENTRY, method, subject, naming, (call, it) -> tracker.releaseBegan(it));
    onSubject(
        type, Point.RETURN, method, subject, naming, (call, it) -> tracker.releaseEnded(it, whole));
    type.onThrow(
        signature,
        call -> {
          if (concerns(call.self(), naming)) {
            tracker.releaseEnded(call.self(), false);
          }
        });
  }

  private void hookCountDown(
      Target type, Target.Method method, int subject, List<Description> naming) {
    if (method.descriptor().endsWith(")Z")) {
      releases.add(type, subject, naming);
      onSubject(
          type,
          Point.RETURN,
          method,
          subject,
          naming,
          (call, it) -> {
            if (Boolean.TRUE.equals(call.result())) {
              tracker.end(it, true);
            }
          });
    }
  }

  private void hookGiver(Target type, Target.Method method, int subject, List<Description> naming) {
    onSubject(type, Point.ENTRY, method, subject, naming, (call, it) -> tracker.giveUp(it));
  }

  private void hookUse(Target type, Target.Method method, int subject, List<Description> naming) {
    onSubject(type, Point.ENTRY, method, subject, naming, (call, it) -> tracker.used(it));
  }

  private void onSubject(
      Target type,
      Point point,
      Target.Method method,
      int subject,
      List<Description> naming,
      BiConsumer<Call, Object> action) {
    Gate gate = subject == MethodPattern.RECEIVER ? Gate.when(tracker::matters) : Gate.EVER_ARMED;
    type.at(
        point,
        method.signature(),
        gate,
        call -> {
          Object object = MethodPattern.subjectOf(call, subject);
          if (object != null && concerns(object, naming)) {
            action.accept(call, object);
          }
        });
  }

  /** An object that is not tracked may still be the owner of some that are. */
  private boolean concerns(Object object, List<Description> naming) {
    HandleEntry entry = handles.entryOf(object);
    return entry == null ? tracker.matters(object) : naming.contains(entry.description);
  }

  private void born(Object object, Predicate<Description> isMadeHere) throws Throwable {
    if (!context.isTracking()) {
      return;
    }
    HandleClass type = classes.get(object.getClass());
    Description description = tracker.choose(object, type.descriptions());
    if (description == null || !isMadeHere.test(description)) {
      return;
    }
    if (type.withOwnRelease().contains(description)) {
      tracker.born(object, description, () -> true);
    } else if (releases.mayBeTaken(object.getClass(), description)) {
      tracker.born(object, description, () -> releases.takes(description));
    }
  }

  private HandleClass describe(Class<?> type) {
    List<Description> covering = section.covering(Ancestry.namesOf(type));
    if (!covering.isEmpty()) {
      beforeBirth.accept(type);
    }
    return new HandleClass(
        covering, covering.stream().filter(each -> releases.isIn(type, each)).toList());
  }
}
