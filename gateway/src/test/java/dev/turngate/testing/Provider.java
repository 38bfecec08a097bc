package dev.turngate.testing;

import com.github.luben.zstd.ZstdInputStream;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.GZIPInputStream;

/** An OTLP/HTTP destination on the JDK's own server, which answers as a test tells it to. */
public class Provider implements AutoCloseable {
  /** A request, with its body decompressed. */
  public record Call(String path, Headers headers, Slice body, long nanos) {
    public List<Seen> spans() {
      try {
        return headers.getFirst("Content-Type").equals(Client.JSON)
            ? Seen.in(Seen.JSON.readTree(body.text()))
            : Seen.in(body);
      } catch (IOException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** What to answer. */
  public record Reply(int status, Map<String, String> headers, Slice body) {
    public static Reply of(int status) {
      return new Reply(status, Map.of(), Slice.EMPTY);
    }
  }

  /** Decides each answer. */
  public interface Script {
    Reply answer(Call call) throws Exception;
  }

  public final List<Call> calls = new CopyOnWriteArrayList<>();
  public final List<Call> accepted = new CopyOnWriteArrayList<>();
  public volatile Script script = call -> Reply.of(200);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  public Provider() throws IOException {
    this(HttpServer.create());
  }

  public Provider(HttpServer unbound) throws IOException {
    server = unbound;
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Headers headers = exchange.getRequestHeaders();
      InputStream in = exchange.getRequestBody();
      String coding = headers.getFirst("Content-Encoding");
      in =
          coding == null
              ? in
              : coding.equals("gzip") ? new GZIPInputStream(in) : new ZstdInputStream(in);
      var call =
          new Call(
              exchange.getRequestURI().toString(),
              headers,
              Slice.of(in.readAllBytes()),
              System.nanoTime());
      Reply reply = answer(call);
      reply.headers().forEach(exchange.getResponseHeaders()::add);
      exchange.sendResponseHeaders(reply.status(), reply.body().length() == 0 ? -1 : 0);
      exchange.getResponseBody().write(reply.body().copy());
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  Reply answer(Call call) throws Exception {
    calls.add(call);
    Reply reply = script.answer(call);
    if (reply.status() / 100 == 2) {
      accepted.add(call);
    }
    return reply;
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String url() {
    return "http://127.0.0.1:" + port();
  }

  public List<Seen> spans() {
    return accepted.stream()
        .filter(call -> !call.path().endsWith("/v1/logs"))
        .flatMap(call -> call.spans().stream())
        .toList();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
