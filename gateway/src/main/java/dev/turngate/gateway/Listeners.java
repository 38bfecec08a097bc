package dev.turngate.gateway;

import dev.turngate.api.ApiEndpoint;
import dev.turngate.api.Pages;
import dev.turngate.api.StatusEndpoint;
import dev.turngate.config.Config;
import dev.turngate.config.Role;
import dev.turngate.http.Budget;
import dev.turngate.http.HttpServer;
import dev.turngate.http.Listener;
import dev.turngate.http.Mount;
import dev.turngate.http.ServerCertificate;
import dev.turngate.http.Transport;
import dev.turngate.mcp.McpEndpoint;
import dev.turngate.otlp.Signal;
import dev.turngate.receive.AgentsSdkEndpoint;
import dev.turngate.receive.GrpcServer;
import dev.turngate.receive.Http2OnHttpPort;
import dev.turngate.receive.Intake;
import dev.turngate.receive.OtlpEndpoint;
import dev.turngate.receive.ScoreEndpoint;
import dev.turngate.receive.StrayEndpoint;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The gateway's ports, and the threads and memory that their requests share. */
final class Listeners implements AutoCloseable {
  private static final int READ_WORKERS = 4;
  private static final int MAX_STREAMS = 256;

  private final Budget ingestMemory = new Budget(Runtime.getRuntime().maxMemory() / 2);
  private final Budget readMemory = new Budget(Runtime.getRuntime().maxMemory() / 4);
  private final Transport transport = Transport.start();
  private final List<ExecutorService> pools = new ArrayList<>();
  private final Executor decoders = workers("receive", Runtime.getRuntime().availableProcessors());
  private final Executor statusWorker = workers("status", 1);
  private final Map<String, URI> urls = Collections.synchronizedMap(new LinkedHashMap<>());
  private final List<HttpServer> servers = new ArrayList<>();
  private final List<ServerCertificate> certificates = new ArrayList<>();
  private @Nullable GrpcServer grpc;
  private final MeterRegistry meters;

  private final Config config;
  private final Intake intake;
  private final StatusEndpoint status;

  Listeners(Config config, Intake intake, StatusEndpoint status, MeterRegistry meters) {
    this.config = config;
    this.intake = intake;
    this.status = status;
    this.meters = meters;
    Gauge.builder("turngate.requests.in.flight.bytes", ingestMemory::usedBytes)
        .description("Memory held by export requests that are not yet answered")
        .register(meters);
  }

  /**
   * What has no port of its own shares the HTTP receiver's, or else the API's. Health is on every
   * port.
   */
  void start(ApiEndpoint api, McpEndpoint mcp, ScoreEndpoint scoreEndpoint) throws IOException {
    var scores = new Mount(ScoreEndpoint::serves, scoreEndpoint, decoders, ingestMemory);
    var shared = new ArrayList<Mount>(config.receivesOtlp() ? ingestMounts(scores) : List.of());

    if (config.grpc() != null && config.receivesOtlp()) {
      grpc =
          new GrpcServer(
              transport,
              config.grpc(),
              certificate("grpc", config.grpc()),
              intake,
              decoders,
              ingestMemory);
      urls.put("grpc", url("grpc", config.grpc(), grpc.port()));
    }
    List<Mount> metrics =
        List.of(new Mount(StatusEndpoint.METRICS::equals, status, statusWorker, readMemory));

    var withApi = new ArrayList<>(apiMounts(api, mcp, config.roles().contains(Role.API)));
    if (config.roles().contains(Role.API)) {
      withApi.add(scores);
    }
    (config.http() == null ? withApi : shared).addAll(serve("metrics", config.metrics(), metrics));
    shared.addAll(serve("api", config.api(), withApi));
    serve("http", config.http(), shared);
  }

  private List<Mount> ingestMounts(Mount scores) {
    var mounts = new ArrayList<Mount>();
    for (Signal signal : Signal.values()) {
      var endpoint = new OtlpEndpoint(signal, intake);
      mounts.add(new Mount(endpoint.paths()::contains, endpoint, decoders, ingestMemory));
    }
    mounts.add(
        new Mount(
            AgentsSdkEndpoint.PATH::equals, new AgentsSdkEndpoint(intake), decoders, ingestMemory));
    mounts.add(scores);
    return mounts;
  }

  private List<Mount> apiMounts(ApiEndpoint api, McpEndpoint mcp, boolean reads) {
    Executor readers = workers("read", READ_WORKERS);
    var streamers =
        new ThreadPoolExecutor(
            0,
            MAX_STREAMS,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new DefaultThreadFactory("stream", true));
    pools.add(streamers);
    return List.of(
        new Mount(
            path -> ApiEndpoint.streams(path) && (reads || ApiEndpoint.isAdmin(path)),
            api,
            streamers,
            readMemory),
        new Mount(path -> reads && ApiEndpoint.serves(path), api, readers, readMemory),
        new Mount(path -> reads && McpEndpoint.serves(path), mcp, readers, readMemory),
        new Mount(
            method -> !method.equals("POST"),
            path -> reads && Pages.serves(path),
            new Pages(),
            readers,
            readMemory));
  }

  /** Returns the mounts if they have no listener. */
  private List<Mount> serve(String name, @Nullable Listener listener, List<Mount> mounts)
      throws IOException {
    if (listener == null) {
      return mounts;
    }
    var stray = new StrayEndpoint(intake, name.equals("http") && config.receivesOtlp());
    Stream<Mount> last =
        Stream.of(
            new Mount(StatusEndpoint.HEALTH::contains, status, statusWorker, readMemory),
            new Mount(path -> true, stray, Runnable::run, readMemory));
    var server =
        new HttpServer(
            transport,
            listener,
            certificate(name, listener),
            Stream.concat(mounts.stream(), last).toList(),
            config.auth().corsOrigins(),
            pipeline -> Http2OnHttpPort.install(pipeline, intake));
    servers.add(server);
    urls.put(
        name, url(listener.tls() == null ? "http" : "https", listener, server.address().getPort()));
    return List.of();
  }

  private @Nullable ServerCertificate certificate(String name, Listener listener)
      throws IOException {
    if (listener.tls() == null) {
      return null;
    }
    var certificate = new ServerCertificate(listener.tls());
    certificates.add(certificate);
    Gauge.builder("turngate.certificate.expiry", certificate::expiresSeconds)
        .description("When the certificate in use expires, in Unix time")
        .baseUnit("seconds")
        .tag("listener", name)
        .register(meters);
    return certificate;
  }

  /** Takes up the certificates that have been renewed. */
  void refreshCertificates() {
    certificates.forEach(ServerCertificate::refresh);
  }

  private static URI url(String scheme, Listener listener, int port) {
    var address = new InetSocketAddress(listener.address().getAddress(), port);
    return URI.create(scheme + "://" + NetUtil.toSocketAddressString(address));
  }

  Map<String, URI> urls() {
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
    servers.forEach(HttpServer::close);
    transport.close();
    pools.forEach(ExecutorService::shutdown);
  }
}
