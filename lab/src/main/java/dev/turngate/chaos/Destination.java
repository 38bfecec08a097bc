package dev.turngate.chaos;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** An OTLP/HTTP provider that misbehaves on demand. */
final class Destination implements AutoCloseable {
  enum Behaviour {
    WELL,
    /** Answers after the exporter has given up, and keeps nothing. */
    STALLS,
    FAILS,
    HANGS_UP
  }

  private static final Duration STALL = Duration.ofSeconds(4);

  final Ledger.Account account;
  volatile Behaviour behaviour = Behaviour.WELL;

  /** Whether it answers 500, for ever, to any request that holds the first span that it saw. */
  volatile boolean refusesOne;

  private Ledger.@Nullable Id refused;

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Destination(Ledger ledger) throws IOException {
    account = ledger.new Account();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Slice request = Slice.of(exchange.getRequestBody().readAllBytes());
      Behaviour now = behaviour;
      if (now == Behaviour.WELL && Requests.items(request).stream().anyMatch(this::refuses)) {
        exchange.sendResponseHeaders(500, -1);
      } else if (now == Behaviour.WELL) {
        account.got(request);
        exchange.sendResponseHeaders(200, -1);
      } else if (now == Behaviour.FAILS) {
        exchange.sendResponseHeaders(500, -1);
      } else if (now == Behaviour.STALLS) {
        LockSupport.parkNanos(STALL.toNanos());
      }
    }
  }

  private synchronized boolean refuses(Item span) {
    if (refusesOne && refused == null) {
      refused = Ledger.id(span);
    }
    return Ledger.id(span).equals(refused);
  }

  int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
