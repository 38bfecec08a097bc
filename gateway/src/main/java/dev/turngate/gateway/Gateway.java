package dev.turngate.gateway;

import dev.turngate.api.SessionsEndpoint;
import dev.turngate.api.StatusEndpoint;
import dev.turngate.assemble.Assembler;
import dev.turngate.config.Config;
import dev.turngate.config.ExporterConfig;
import dev.turngate.dialect.Dialects;
import dev.turngate.http.Budget;
import dev.turngate.http.HttpServer;
import dev.turngate.http.Route;
import dev.turngate.http.Transport;
import dev.turngate.journal.FileJournal;
import dev.turngate.receive.Gate;
import dev.turngate.receive.Intake;
import dev.turngate.receive.OtlpEndpoint;
import io.micrometer.core.instrument.Gauge;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway. The stages start from the last to the first, and stop the other way. */
public final class Gateway implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Gateway.class);

  /** How late a deadline may be noticed. */
  private static final Duration TICK = Duration.ofMillis(50);

  private static final Duration TRIM_EVERY = Duration.ofSeconds(2);
  private static final int READ_WORKERS = 4;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final Config config;
  private final Clock clock;
  private final long heapBytes = Runtime.getRuntime().maxMemory();
  private final InetSocketAddress address;

  public Gateway(Config config, Clock clock) throws IOException {
    this.config = config;
    this.clock = clock;
    try {
      address = start();
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private InetSocketAddress start() throws IOException {
    var data = keep(new DataFolder(config.dataDir()));
    var meters = keep(new Meters());
    // Before the journals open, so that a store from a newer release leaves them untouched too.
    var exporters = keep(new Exporters());
    for (ExporterConfig exporter : config.exporters()) {
      exporters.open(exporter, data, clock);
    }
    config.unrouted().forEach(name -> log.warn("No route names exporter {}", name));

    var turns = keep(new FileJournal(data.turns(), meters.registry));
    var intake = keep(new FileJournal(data.intake(), meters.registry));
    started.push(exporters::stop);
    exporters.start(turns, clock, meters.registry);

    var assembler =
        new Assembler(intake, turns, new Dialects(), config.turns(), clock, meters.registry);
    keep(
        new Loop(
            "assemble",
            Duration.ZERO,
            () -> {
              if (!assembler.step()) {
                assembler.await(TICK);
              }
            }));
    // Only now that every cursor is known.
    keep(new Loop("trim-intake", TRIM_EVERY, intake::trim));
    keep(new Loop("trim-turns", TRIM_EVERY, turns::trim));

    // A backlog is replayed with all its turns open, so it has to stay small beside the heap.
    long maxLagBytes = Math.min(heapBytes / 4, 64 << 20);
    var gate = new Gate(Files.getFileStore(data.root), () -> assembler.lagBytes() > maxLagBytes);
    InetSocketAddress bound =
        listen(new Intake(intake, gate, clock, meters.registry), gate, data, meters);
    started.push(gate::shut);
    return bound;
  }

  private InetSocketAddress listen(Intake intake, Gate gate, DataFolder data, Meters meters)
      throws IOException {
    var budget = new Budget(heapBytes / 2);
    Gauge.builder("turngate.requests.in.flight.bytes", budget::usedBytes)
        .description("Memory held by requests that are not yet answered")
        .register(meters.registry);
    boolean stores =
        config.exporters().stream().anyMatch(ExporterConfig.Sessions.class::isInstance);
    List<Route> routes =
        List.of(
            new Route(
                "/v1/traces"::equals,
                new OtlpEndpoint(intake),
                workers("receive", Runtime.getRuntime().availableProcessors())),
            new Route(
                path -> (path + "/").startsWith(SessionsEndpoint.PATH + "/"),
                new SessionsEndpoint(stores ? data.store() : null),
                workers("read", READ_WORKERS)),
            new Route(
                StatusEndpoint.PATHS::contains,
                new StatusEndpoint(gate, meters.registry),
                workers("status", 1)));
    var transport = keep(Transport.start());
    return keep(new HttpServer(transport, config.http(), routes, budget, config.readTimeout()))
        .address();
  }

  /** A connection has one request at a time, so that and the budget bound the queue. */
  private Executor workers(String name, int threads) {
    ExecutorService pool =
        Executors.newFixedThreadPool(threads, new DefaultThreadFactory(name, true));
    started.push(pool::shutdown);
    return pool;
  }

  private <T extends AutoCloseable> T keep(T part) {
    started.push(part);
    return part;
  }

  /** Where it serves HTTP, without a path. */
  public URI url() {
    String host = address.getAddress().getHostAddress();
    return URI.create("http://" + (host.contains(":") ? "[::1]" : host) + ":" + address.getPort());
  }

  /** Open turns stay in the journal, and go on after the next start. */
  @Override
  public synchronized void close() {
    while (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (Exception e) {
        log.warn("Could not stop cleanly", e);
      }
    }
  }
}
