package dev.memwake.analyzer.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JvmPartTest {
  @ParameterizedTest
  @CsvSource({
    "MONITORS, ObjectSynchronizer::inflate(libjvm.so), a.B.lock(B.java:1)",
    "JNI_REFERENCES, JNIHandles::make_global(libjvm.so), jni_NewGlobalRef(libjvm.so)",
    "COMPILER, CompileBroker::invoke_compiler_on_method(libjvm.so), JavaThread::run(libjvm.so)",
    "SYMBOLS, SymbolTable::new_symbol(libjvm.so), ClassFileParser::parse_stream(libjvm.so)",
    "STRING_TABLE, ?(libjvm.so), java.lang.String.intern(Native Method)",
    "OTHER, ?(libjvm.so), shop.StringTable.add(StringTable.java:1)"
  })
  void theNewestFrameOfTheJvmThatTellsDecides(JvmPart part, String newer, String older) {
    var stack = new Stack(List.of(older), List.of("os::malloc(libjvm.so)", newer));

    assertThat(JvmPart.of(stack)).isEqualTo(part);
  }
}
