package shop;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A WebFlux service. With {@code -Dleak=true} an error path and a cancel path skip a release. */
@SpringBootApplication
@RestController
public class Uploads {
  private static final boolean LEAKS = Boolean.getBoolean("leak");

  public static void main(String[] args) {
    var context = SpringApplication.run(Uploads.class, args);
    System.out.println("port " + context.getEnvironment().getProperty("local.server.port"));
  }

  @PostMapping("/echo")
  Flux<DataBuffer> echo(ServerHttpRequest request) {
    return request
        .getBody()
        .delayElements(Duration.ofMillis(20))
        .doOnDiscard(DataBuffer.class, DataBufferUtils::release);
  }

  @PostMapping("/check")
  Mono<String> check(ServerHttpRequest request) {
    return request.getBody().map(this::validate).last().onErrorReturn("rejected");
  }

  /** It answers once the first part has come, which cancels the body. */
  @PostMapping("/gather")
  Mono<String> gather(ServerHttpRequest request) {
    List<DataBuffer> parts = new ArrayList<>();
    return request
        .getBody()
        .map(parts::add)
        .doOnCancel(() -> parts.forEach(Uploads::discard))
        .next()
        .thenReturn("stalled");
  }

  private String validate(DataBuffer body) {
    boolean bad = body.getByte(body.readPosition()) == '!';
    if (!(bad && LEAKS)) {
      DataBufferUtils.release(body);
    }
    if (bad) {
      throw new IllegalArgumentException("bad body");
    }
    return "accepted";
  }

  private static void discard(DataBuffer part) {
    if (!LEAKS) {
      DataBufferUtils.release(part);
    }
  }
}
