package dev.turngate.load;

import dev.turngate.http.Budget;
import dev.turngate.http.Endpoint;
import dev.turngate.http.HttpServer;
import dev.turngate.http.Listener;
import dev.turngate.http.Mount;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.http.Transport;
import dev.turngate.normalize.Normalizer;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.Decompression;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;

/** An OTLP/HTTP destination that only counts spans, without those that the gateway adds. */
public final class Sink implements Endpoint, AutoCloseable {
  private final LongAdder spans = new LongAdder();
  private final Transport transport = Transport.start();
  private final HttpServer server;

  public Sink() throws IOException {
    server =
        new HttpServer(
            transport,
            new Listener(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                Duration.ofSeconds(30),
                null),
            null,
            List.of(new Mount(path -> true, this, Runnable::run, new Budget(Long.MAX_VALUE))),
            List.of(),
            pipeline -> {});
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + server.address().getPort());
  }

  /** A gateway's exporter that leads here, in YAML. */
  public String exporter(String compression, boolean normalize) {
    return "otlp_http: {endpoint: '%s', compression: %s, normalize: %s}"
        .formatted(url(), compression, normalize);
  }

  public long spans() {
    return spans.sum();
  }

  @Override
  public void admit(Request request) {
    request.require("POST");
  }

  @Override
  public CompletableFuture<Response> serve(Request request) {
    Encoding encoding =
        Objects.requireNonNull(Encoding.ofContentType(request.header("content-type")));
    Slice body = Decompression.plainBody(request).view();
    Requests.forEach(
        encoding == Encoding.PROTO ? body : encoding.decode(body, Signal.TRACES.request()),
        span -> spans.add(Normalizer.isAdded(span) ? 0 : 1));
    return CompletableFuture.completedFuture(
        Response.of(200, Encoding.PROTO.contentType(), new byte[0]));
  }

  @Override
  public void close() {
    server.close();
    transport.close();
  }
}
