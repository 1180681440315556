package dev.memwake.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeldByTest {
  @ParameterizedTest
  @CsvSource({
    "a running thread|sun.nio.ch.Util$BufferCache.buffers[], maxCachedBufferSize",
    "static a.B.C|x.io.netty.channel.ChannelOutboundBuffer.flushedEntry, isWritable",
    "static a.B.ARENA|jdk.internal.foreign.ArenaImpl.session, arena of its own",
    "static a.B.ARENAS|in a java.util.ArrayList|jdk.internal.foreign.ArenaImpl.session,",
    "static a.B.CACHE|in a java.util.HashMap,"
  })
  void aKnownTrapHasItsRemedy(String steps, String remedy) {
    Optional<String> advice = new HeldBy(List.of(steps.split("\\|"))).trap();

    assertThat(advice.isPresent()).isEqualTo(remedy != null);
    advice.ifPresent(text -> assertThat(text).contains(remedy));
  }
}
