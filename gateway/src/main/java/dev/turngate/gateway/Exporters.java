package dev.turngate.gateway;

import dev.turngate.config.Config;
import dev.turngate.config.ExporterConfig;
import dev.turngate.config.Role;
import dev.turngate.dialect.Dialects;
import dev.turngate.export.ExporterContext;
import dev.turngate.export.ExporterRunner;
import dev.turngate.export.ParkedItems;
import dev.turngate.journal.Journals;
import dev.turngate.journal.SetAside;
import dev.turngate.privacy.Erasures;
import dev.turngate.route.Preparer;
import dev.turngate.route.Routes;
import dev.turngate.store.SessionStore;
import dev.turngate.store.StoreSettings;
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
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The configured exporters and the routes to them, from the start through reloads to their last
 * batch.
 */
final class Exporters implements Closeable {
  private static final Logger log = LoggerFactory.getLogger(Exporters.class);

  /** At a stop, backlogs are worked on for this long. */
  private static final Duration DRAIN = Duration.ofSeconds(2);

  private static final Duration LAST_ANSWERS = Duration.ofSeconds(8);

  private final DataFolder data;
  private final Set<Role> roles;
  private final ExporterRunner.Source source;
  private final Map<String, ParkedItems> parked = new HashMap<>();

  /** For each parked file, the erasures that it has been cleared of. */
  private final Map<ParkedItems, Erasures> cleared = new HashMap<>();

  private volatile Map<ExporterConfig, ExporterRunner> runners = Map.of();
  private final Dialects dialects;
  private volatile Routes routes;
  private volatile Preparer preparer;
  private final ExporterContext context;
  private volatile @Nullable SessionStore store;

  Exporters(
      DataFolder data,
      Journals journals,
      SetAside setAside,
      Set<Role> roles,
      Dialects dialects,
      Clock clock,
      MeterRegistry meters) {
    this.dialects = dialects;
    this.data = data;
    this.roles = roles;
    context = new ExporterContext(data.root, journals.partitions(), clock);
    routes = new Routes(List.of(), List.of(), Map.of());
    preparer = new Preparer(routes, dialects, journals::secret);
    source =
        new ExporterRunner.Source(
            journals, () -> preparer, this::erasures, setAside, clock, meters);
  }

  /**
   * Exporters whose settings are the same run on. If a new one cannot start, all stays as it was.
   */
  synchronized void apply(Config config) throws IOException, InterruptedException {
    StoreSettings sessions = config.store().orElse(null);
    boolean exports = roles.contains(Role.EXPORT);
    SessionStore used =
        sessions != null && (exports || roles.contains(Role.API)) ? sessions.store(context) : null;
    List<ExporterRunner> fresh = replaceRunners(exports ? config.exporters() : List.of());
    Routes next = config.routing();
    preparer = new Preparer(next, dialects, source.journals()::secret);
    routes = next;
    store = used;

    if (sessions != null && used != null && exports) {
      used.retain(sessions.retention());
    }
    config.unrouted().forEach(name -> log.warn("No route names exporter {}", name));
    fresh.forEach(ExporterRunner::start);
  }

  /** Returns the new ones, which are yet to be started. */
  private List<ExporterRunner> replaceRunners(List<ExporterConfig> wanted)
      throws IOException, InterruptedException {
    Map<ExporterConfig, ExporterRunner> leaving = new HashMap<>(runners);
    wanted.forEach(leaving::remove);
    stop(leaving.values());
    Map<ExporterConfig, ExporterRunner> next = new LinkedHashMap<>();
    var fresh = new ArrayList<ExporterRunner>();
    try {
      for (ExporterConfig each : wanted) {
        ExporterRunner runner = runners.get(each);
        if (runner == null) {
          runner =
              new ExporterRunner(
                  each.name(),
                  each.settings().open(context),
                  each.settings().subscription(),
                  each.backoff(),
                  parked(each.name()),
                  source);
          fresh.add(runner);
        }
        next.put(each, runner);
      }
    } catch (IOException e) {
      undo(fresh, leaving.values());
      throw e;
    }
    for (ExporterRunner runner : leaving.values()) {
      if (runner.lagBytes() > 0
          && fresh.stream().noneMatch(each -> each.name.equals(runner.name))) {
        log.warn(
            "Exporter {} is gone, and its backlog of {} bytes is no longer kept",
            runner.name,
            runner.lagBytes());
      }
      runner.release();
    }
    runners = next;
    return fresh;
  }

  private static void undo(List<ExporterRunner> fresh, Collection<ExporterRunner> stopped)
      throws IOException {
    for (ExporterRunner runner : fresh) {
      runner.release();
    }
    for (ExporterRunner runner : stopped) {
      runner.renew();
      runner.start();
    }
  }

  private ParkedItems parked(String name) throws IOException {
    synchronized (parked) {
      ParkedItems known = parked.get(name);
      if (known == null) {
        known = new ParkedItems(data.parked(name));
        parked.put(name, known);
        Gauge.builder("turngate.exporter.parked", known::count)
            .description("Items in its parked file")
            .tag("exporter", name)
            .register(source.meters());
      }
      return known;
    }
  }

  private Erasures erasures() {
    SessionStore current = store;
    return current == null ? Erasures.NONE : current.erasures();
  }

  /** Learns of new erasures, and takes what they cover out of the parked files. */
  @SuppressWarnings("ReferenceEquality")
  void applyErasures() throws IOException {
    SessionStore current = store;
    if (current != null) {
      current.refreshErasures();
      synchronized (cleared) {
        Erasures erasures = current.erasures();
        // An exporter that is no longer configured may have left a file.
        for (String name :
            erasures == Erasures.NONE ? List.<String>of() : data.exportersWithParked()) {
          ParkedItems items = parked(name);
          if (cleared.getOrDefault(items, Erasures.NONE) != erasures) {
            items.remove(erasures);
            cleared.put(items, erasures);
          }
        }
      }
    }
  }

  Routes routes() {
    return routes;
  }

  @Nullable SessionStore store() {
    return store;
  }

  Map<ExporterConfig, ExporterRunner> runners() {
    return runners;
  }

  synchronized long dropBacklog(ExporterRunner runner, long leaveBytes)
      throws IOException, InterruptedException {
    long dropped = runners.containsValue(runner) ? runner.dropBacklog(leaveBytes, DRAIN) : 0;
    log.warn("Dropped {} items from the backlog of exporter {}", dropped, runner.name);
    return dropped;
  }

  private static void stop(Collection<ExporterRunner> runners) throws InterruptedException {
    long deadline = System.nanoTime() + LAST_ANSWERS.toNanos();
    runners.forEach(runner -> runner.stop(DRAIN));
    for (ExporterRunner runner : runners) {
      runner.awaitStop(deadline);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try {
      stop(runners.values());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    for (ExporterRunner runner : runners.values()) {
      runner.release();
    }
    runners = Map.of();
    context.close();
  }
}
