package dev.turngate.gateway;

import dev.turngate.api.SessionsEndpoint;
import dev.turngate.api.StatusEndpoint;
import dev.turngate.config.Config;
import dev.turngate.http.Budget;
import dev.turngate.http.HttpServer;
import dev.turngate.http.Route;
import dev.turngate.http.Transport;
import dev.turngate.otlp.Signal;
import dev.turngate.receive.AgentsSdkEndpoint;
import dev.turngate.receive.GrpcServer;
import dev.turngate.receive.Intake;
import dev.turngate.receive.OtlpEndpoint;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The gateway's ports, and the threads and memory that their requests share. */
final class Listeners implements AutoCloseable {
  private static final int READ_WORKERS = 4;
  private static final int STREAM_WORKERS = 8;

  private final Intake intake;
  private final Budget budget = new Budget(Runtime.getRuntime().maxMemory() / 2);
  private final Transport transport = Transport.start();
  private final List<ExecutorService> pools = new ArrayList<>();
  private final Executor decoders = workers("receive", Runtime.getRuntime().availableProcessors());
  private final List<URI> urls = new ArrayList<>();
  private @Nullable HttpServer http;
  private @Nullable GrpcServer grpc;

  Listeners(Intake intake, MeterRegistry meters) {
    this.intake = intake;
    Gauge.builder("turngate.requests.in.flight.bytes", budget::usedBytes)
        .description("Memory held by requests that are not yet answered")
        .register(meters);
  }

  void serveHttp(Config.Listener listener, SessionsEndpoint sessions, StatusEndpoint status)
      throws IOException {
    var routes = new ArrayList<Route>();
    for (Signal signal : Signal.values()) {
      var endpoint = new OtlpEndpoint(signal, intake);
      routes.add(new Route(endpoint.paths()::contains, endpoint, decoders));
    }
    routes.add(new Route(AgentsSdkEndpoint.PATH::equals, new AgentsSdkEndpoint(intake), decoders));
    Predicate<String> reads = path -> (path + "/").startsWith(SessionsEndpoint.PATH + "/");
    // A stream keeps its worker for as long as its reader takes, so it cannot have the others'.
    routes.add(
        new Route(
            reads.and(path -> path.matches(".*/traces/*")),
            sessions,
            workers("stream", STREAM_WORKERS)));
    routes.add(new Route(reads, sessions, workers("read", READ_WORKERS)));
    routes.add(new Route(StatusEndpoint.PATHS::contains, status, workers("status", 1)));
    http = new HttpServer(transport, listener.address(), routes, budget, listener.readTimeout());
    urls.add(0, url("http", listener.address(), http.address().getPort()));
  }

  void serveGrpc(Config.Listener listener) throws IOException {
    grpc =
        new GrpcServer(
            transport, listener.address(), intake, decoders, budget, listener.readTimeout());
    urls.add(url("grpc", listener.address(), grpc.port()));
  }

  private static URI url(String scheme, InetSocketAddress address, int port) {
    String host = address.getAddress().getHostAddress();
    return URI.create(scheme + "://" + (host.contains(":") ? "[::1]" : host) + ":" + port);
  }

  List<URI> urls() {
    return urls;
  }

  /** A connection has few requests at a time, so that and the budget bound the queue. */
  private Executor workers(String name, int threads) {
    pools.add(Executors.newFixedThreadPool(threads, new DefaultThreadFactory(name, true)));
    return pools.get(pools.size() - 1);
  }

  @Override
  public void close() {
    if (grpc != null) {
      grpc.close();
    }
    if (http != null) {
      http.close();
    }
    transport.close();
    pools.forEach(ExecutorService::shutdown);
  }
}
