package dev.memwake.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.memwake.internal.verdict.BoundedWait;
import fixtures.Woven;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.commons.SimpleRemapper;

/** Woven code is run, and so verified, against the bridge under its own name. */
class TargetTest {
  private static final String APPLY = "applyAsLong(";

  private final Hooks hooks = new Hooks();
  private final List<Object> seen = new ArrayList<>();
  private final Weaver.Client client =
      new Weaver.Client() {
        @Override
        public void run(Advice advice, Call call) {
          assertThatCode(() -> advice.run(call)).doesNotThrowAnyException();
        }

        @Override
        public void contain(Throwable failure) {
          seen.add("contained " + failure.getMessage());
        }

        @Override
        public void hookFailed(String className, Throwable cause) {
          throw new AssertionError(cause);
        }
      };
  private final Target target =
      new Target(
          null,
          Privileges.bytesOf(Woven.class),
          (gate, advice) -> hooks.add(null, client, gate, advice));

  @AfterEach
  void clearTheBridge() {
    Bridge.advice = null;
    Bridge.gates = null;
    Bridge.tags = null;
  }

  @Test
  void adviceSeesArgumentsAndMayReplaceTheResultOrSkipTheMethod() throws Exception {
    target.after(
        APPLY, Gate.OPEN, call -> call.returnInstead((long) call.result() + call.longArgument(1)));
    target.before(
        APPLY,
        Gate.OPEN,
        call -> {
          if (call.longArgument(0) < 0) {
            call.returnInstead(100L);
          }
        });
    LongBinaryOperator woven = create(false);

    assertThat(woven.applyAsLong(6, 3)).isEqualTo(11 + 3);
    assertThat(woven.applyAsLong(6, 0)).isZero();
    assertThat(woven.applyAsLong(-1, 0)).isEqualTo(100);
  }

  @Test
  void aGateCanBranchInTheMiddleOfAnExpression() throws Exception {
    Gate open = Gate.when(subject -> true);
    target.at(new Point.Read("handle", ""), APPLY, open, call -> seen.add("read"));
    target.at(new Point.New("IllegalArgumentException"), APPLY, open, call -> seen.add("new"));
    target.at(Point.THROW, APPLY, open, call -> seen.add(call.thrown().getClass()));
    target.at(
        new Point.Read("handle", ""), APPLY, Gate.when(subject -> false), call -> seen.add("shut"));
    LongBinaryOperator woven = create(false);

    assertThat(woven.applyAsLong(6, 3)).isEqualTo(11);
    assertThatThrownBy(() -> woven.applyAsLong(-1, 1)).hasMessage("negative");
    assertThat(seen).containsExactly("read", "new", IllegalArgumentException.class);
  }

  @Test
  void aConstructorIsHookedOnceItsObjectExists() {
    target.at(
        Point.CONSTRUCTED,
        "<init>(",
        Gate.OPEN,
        call -> seen.add(call.self().getClass().getName()));
    target.at(Point.THROW, "<init>(", Gate.OPEN, call -> seen.add("threw"));

    assertThatThrownBy(() -> create(true)).isInstanceOf(InvocationTargetException.class);
    assertThat(seen).containsExactly("fixtures.Woven", "threw");
  }

  @Test
  void aGateThatThrowsIsShutAndTheProgramGoesOn() throws Exception {
    Gate broken =
        Gate.when(
            subject -> {
              throw new IllegalStateException("gate");
            });
    target.before(APPLY, broken, call -> seen.add("ran"));

    assertThat(create(false).applyAsLong(6, 3)).isEqualTo(11);
    assertThat(seen).containsExactly("contained gate");
  }

  @Test
  void aTagLastsAsLongAsItsCallAndTheMethodsOwnHandlersStillApply() throws Exception {
    Bridge.tags = seen::add;
    TagCode.tagCalls(
        target,
        new TagCode.Tagger() {
          @Override
          public boolean wants(String calledClass, String calledMethod) {
            return calledMethod.equals("floorDiv") || calledMethod.equals("<init>");
          }

          @Override
          public int tagOf(Target.Method caller, String place, String calledClass, String method) {
            return method.equals("floorDiv") ? 2 : 1;
          }
        });
    LongBinaryOperator woven = create(false);

    assertThat(woven.applyAsLong(6, 3)).isEqualTo(11);
    assertThat(woven.applyAsLong(6, 0)).isZero();
    assertThatThrownBy(() -> woven.applyAsLong(-1, 1)).hasMessage("negative");
    assertThat(seen).containsExactly(2, -2, 2, -2, 1, -1);
  }

  @Test
  void anOptionalHookLeavesAloneAMethodThatItWouldMakeTooLongToCompile() {
    ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    file.visit(Opcodes.V17, 0, "Long", null, "java/lang/Object", null);
    for (int length : List.of(7000, 7999, 9000)) {
      MethodVisitor code = file.visitMethod(Opcodes.ACC_STATIC, "m" + length, "()V", null, null);
      IntStream.range(1, length).forEach(unused -> code.visitInsn(Opcodes.NOP));
      code.visitInsn(Opcodes.RETURN);
      code.visitMaxs(0, 0);
    }
    Target type = new Target(null, file.toByteArray(), (gate, advice) -> 0);
    type.hookOnlyWhereCheap();
    type.before("m", Gate.ARMED, call -> {});

    byte[] woven = type.rewrite();

    assertThat(ClassFiles.methodsLongerThan(7000, woven)).hasSize(3);
    assertThat(ClassFiles.methodsLongerThan(7999, woven)).containsExactly("m9000()V");
    assertThat(ClassFiles.methodsLongerThan(9000, woven)).containsExactly("m9000()V");
  }

  @Test
  void aClassOfAnotherShapeIsRefused() {
    assertThatThrownBy(() -> target.before("missing(", Gate.OPEN, call -> {}))
        .isInstanceOf(Target.Mismatch.class);
    target.at(new Point.BeforeCall("missing"), APPLY, Gate.OPEN, call -> {});
    assertThatThrownBy(target::rewrite).hasMessage("applyAsLong does not call missing");
  }

  @Test
  void theIdsOfAnUnloadedClassAreUsedAgain() {
    int first = hooks.add(new ClassLoader() {}, client, Gate.OPEN, call -> {});

    assertThat(
            BoundedWait.until(
                () -> {
                  System.gc();
                  return hooks.add(null, client, Gate.OPEN, call -> {}) == first;
                },
                Duration.ofSeconds(20)))
        .isTrue();
  }

  private LongBinaryOperator create(boolean fails) throws ReflectiveOperationException {
    Bridge.advice = (slots, id) -> client.run(hooks.get(id).advice, new Call(slots));
    Bridge.gates = hooks::get;
    ClassWriter writer = new ClassWriter(0);
    Remapper toOwnName =
        new SimpleRemapper(Opcodes.ASM9, BridgeFields.BRIDGE, Type.getInternalName(Bridge.class));
    new ClassReader(target.rewrite()).accept(new ClassRemapper(writer, toOwnName), 0);
    byte[] bytes = writer.toByteArray();
    Class<?> type =
        new ClassLoader(getClass().getClassLoader()) {
          Class<?> define() {
            return defineClass(null, bytes, 0, bytes.length);
          }
        }.define();
    return (LongBinaryOperator) type.getConstructor(boolean.class).newInstance(fails);
  }
}
