package handles;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ReferenceCountUtil;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

final class OpenSslUsage implements Usage {
  @Override
  public void buggy() throws SSLException {
    SslContext released = context(SslProvider.OPENSSL_REFCNT);
    for (int i = 0; i < 3; i++) {
      makeEngine(released);
    }
    ReferenceCountUtil.release(released);
    ReferenceCountUtil.release(makeEngine(dropContext()));
  }

  private static SslContext context(SslProvider provider) throws SSLException {
    return SslContextBuilder.forClient().sslProvider(provider).build();
  }

  private static SslContext dropContext() throws SSLException {
    return SslContextBuilder.forClient().sslProvider(SslProvider.OPENSSL_REFCNT).build();
  }

  private static SSLEngine makeEngine(SslContext context) {
    return context.newEngine(ByteBufAllocator.DEFAULT);
  }

  @Override
  public void clean() throws Exception {
    SslContext counted = context(SslProvider.OPENSSL_REFCNT);
    var channel = new EmbeddedChannel(counted.newHandler(ByteBufAllocator.DEFAULT));
    SSLEngine shared = ReferenceCountUtil.retain(makeEngine(counted));
    ReferenceCountUtil.release(counted);
    ReferenceCountUtil.release(shared);
    ReferenceCountUtil.release(shared);
    channel.pipeline().removeFirst();
    channel.finishAndReleaseAll();
    makeEngine(context(SslProvider.OPENSSL));
    Usage.collect();
  }
}
