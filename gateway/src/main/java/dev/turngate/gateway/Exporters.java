package dev.turngate.gateway;

import dev.turngate.config.Config;
import dev.turngate.config.ExporterConfig;
import dev.turngate.config.Role;
import dev.turngate.dialect.Dialects;
import dev.turngate.export.Exporter;
import dev.turngate.export.FileExporter;
import dev.turngate.export.OtlpHttpExporter;
import dev.turngate.export.Outlet;
import dev.turngate.export.Parked;
import dev.turngate.journal.Journals;
import dev.turngate.receive.Sieve;
import dev.turngate.route.Preparer;
import dev.turngate.route.Routes;
import dev.turngate.store.PostgresUrl;
import dev.turngate.store.SessionStore;
import dev.turngate.store.StoreExporter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The configured exporters and the routes to them, from the start through reloads to their last
 * batch.
 */
final class Exporters implements Closeable {
  private static final Logger log = LoggerFactory.getLogger(Exporters.class);

  /** At a stop: how long backlogs are worked on, and how long answers are waited for. */
  private static final Duration DRAIN = Duration.ofSeconds(2);

  private static final Duration LAST_ANSWERS = Duration.ofSeconds(8);

  private final DataFolder data;
  private final Set<Role> roles;
  private final Outlet.Source source;
  private final Map<String, Parked> parked = new HashMap<>();

  private volatile Map<ExporterConfig, Outlet> outlets = Map.of();
  private final Dialects dialects;
  private volatile Routes routes;
  private volatile Preparer preparer;
  private volatile Sieve sieve = new Sieve(Set.of(), false);

  /** Once opened it stays open, since readers may be using it. */
  private @Nullable SessionStore opened;

  private @Nullable PostgresUrl openedAt;
  private volatile @Nullable SessionStore store;

  Exporters(
      DataFolder data,
      Journals journals,
      Set<Role> roles,
      Dialects dialects,
      Clock clock,
      MeterRegistry meters) {
    this.dialects = dialects;
    this.data = data;
    this.roles = roles;
    routes = new Routes(List.of(), null, Set.of());
    preparer = new Preparer(routes, dialects, journals::secret);
    source = new Outlet.Source(journals, () -> preparer, clock, meters);
  }

  /**
   * Exporters whose settings are the same run on. If a new one cannot start, all stays as it was.
   */
  synchronized void apply(Config config) throws IOException, InterruptedException {
    ExporterConfig.Sessions sessions = config.store().orElse(null);
    boolean exports = roles.contains(Role.EXPORT);
    SessionStore used =
        sessions != null && (exports || roles.contains(Role.API)) ? open(sessions) : null;
    List<Outlet> fresh = replaceOutlets(exports ? config.exporters() : List.of());
    Routes next = config.routing();
    preparer = new Preparer(next, dialects, source.journals()::secret);
    routes = next;
    store = used;
    sieve =
        new Sieve(
            config.exporters().stream()
                .flatMap(each -> each.type().forwards().stream())
                .collect(Collectors.toSet()),
            sessions != null);
    if (sessions != null && used != null && exports) {
      used.retain(sessions.retention());
    }
    config.unrouted().forEach(name -> log.warn("No route names exporter {}", name));
    fresh.forEach(Outlet::start);
  }

  /** Returns the new ones, which are yet to be started. */
  private List<Outlet> replaceOutlets(List<ExporterConfig> wanted)
      throws IOException, InterruptedException {
    Map<ExporterConfig, Outlet> leaving = new HashMap<>(outlets);
    wanted.forEach(leaving::remove);
    stop(leaving.values());
    Map<ExporterConfig, Outlet> next = new LinkedHashMap<>();
    var fresh = new ArrayList<Outlet>();
    try {
      for (ExporterConfig each : wanted) {
        Outlet outlet = outlets.get(each);
        if (outlet == null) {
          outlet = new Outlet(each.name(), open(each), each.backoff(), parked(each.name()), source);
          fresh.add(outlet);
        }
        next.put(each, outlet);
      }
    } catch (IOException e) {
      undo(fresh, leaving.values());
      throw e;
    }
    for (Outlet outlet : leaving.values()) {
      if (outlet.lagBytes() > 0
          && fresh.stream().noneMatch(each -> each.name.equals(outlet.name))) {
        log.warn(
            "Exporter {} is gone, and its backlog of {} bytes is no longer kept",
            outlet.name,
            outlet.lagBytes());
      }
      outlet.release();
    }
    outlets = next;
    return fresh;
  }

  private static void undo(List<Outlet> fresh, Collection<Outlet> stopped) throws IOException {
    for (Outlet outlet : fresh) {
      outlet.release();
    }
    for (Outlet outlet : stopped) {
      outlet.renew();
      outlet.start();
    }
  }

  private Exporter open(ExporterConfig config) throws IOException {
    if (config.type() instanceof ExporterConfig.File file) {
      return new FileExporter(file.settings(), source.clock());
    } else if (config.type() instanceof ExporterConfig.OtlpHttp http) {
      return new OtlpHttpExporter(http.settings(), source.clock());
    } else if (config.type() instanceof ExporterConfig.Debug debug) {
      return debug.exporter();
    }
    return new StoreExporter(open((ExporterConfig.Sessions) config.type()));
  }

  private SessionStore open(ExporterConfig.Sessions sessions) throws IOException {
    if (opened == null) {
      opened = new SessionStore(data.store(), sessions.url(), source.clock());
      openedAt = sessions.url();
    } else if (!Objects.equals(openedAt, sessions.url())) {
      throw new IOException("moving the session store takes a restart");
    }
    return opened;
  }

  private Parked parked(String name) throws IOException {
    Parked known = parked.get(name);
    if (known == null) {
      known = new Parked(data.parked(name));
      parked.put(name, known);
      Gauge.builder("turngate.exporter.parked", known::count)
          .description("Items in its parked file")
          .tag("exporter", name)
          .register(source.meters());
    }
    return known;
  }

  Routes routes() {
    return routes;
  }

  /** What they want of the logs and metrics. */
  Sieve sieve() {
    return sieve;
  }

  @Nullable SessionStore store() {
    return store;
  }

  Map<ExporterConfig, Outlet> outlets() {
    return outlets;
  }

  synchronized long dropBacklog(Outlet outlet, long leaveBytes)
      throws IOException, InterruptedException {
    long dropped = outlets.containsValue(outlet) ? outlet.dropBacklog(leaveBytes, DRAIN) : 0;
    log.warn("Dropped {} items from the backlog of exporter {}", dropped, outlet.name);
    return dropped;
  }

  private static void stop(Collection<Outlet> outlets) throws InterruptedException {
    long deadline = System.nanoTime() + LAST_ANSWERS.toNanos();
    outlets.forEach(outlet -> outlet.stop(DRAIN));
    for (Outlet outlet : outlets) {
      outlet.awaitStop(deadline);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try {
      stop(outlets.values());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    for (Outlet outlet : outlets.values()) {
      outlet.release();
    }
    outlets = Map.of();
    if (opened != null) {
      opened.close();
    }
  }
}
