package dev.turngate.gateway;

import dev.turngate.api.ApiEndpoint;
import dev.turngate.api.StatusEndpoint;
import dev.turngate.assemble.Assembler;
import dev.turngate.config.Config;
import dev.turngate.dialect.Dialects;
import dev.turngate.journal.FileJournal;
import dev.turngate.receive.Arrivals;
import dev.turngate.receive.Gate;
import dev.turngate.receive.Intake;
import dev.turngate.store.SessionStore;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteJDBCLoader;

/** A running gateway. The stages start from the last to the first, and stop the other way. */
public final class Gateway implements AutoCloseable {
  public static final String VERSION =
      Objects.requireNonNullElse(
          Gateway.class.getPackage().getImplementationVersion(), "unpackaged");

  private static final Logger log = LoggerFactory.getLogger(Gateway.class);

  /** How late a deadline may be noticed. */
  private static final Duration TICK = Duration.ofMillis(50);

  private static final Duration CHORES_EVERY = Duration.ofSeconds(1);

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final Config config;
  private final Exporters exporters;
  private final Keys keys;
  private final Map<String, URI> urls;

  public Gateway(Config config, Clock clock) throws IOException, InterruptedException {
    this.config = config;
    try {
      var data = keep(new DataFolder(config.dataDir()));
      var meters = keep(new Meters()).registry;
      var turns = keep(new FileJournal(data.turns(), config.journal().maxBytes(), meters));
      var intake = keep(new FileJournal(data.intake(), config.journal().maxBytes(), meters));
      exporters = keep(new Exporters(data, turns, clock, meters));
      exporters.apply(config);
      keys = new Keys(config);

      var room =
          new Room(
              config.journal(),
              Files.getFileStore(data.root),
              intake,
              turns,
              exporters,
              clock,
              meters);
      var arrivals = new Arrivals(clock);
      var assembler =
          new Assembler(
              intake,
              turns,
              new Dialects(config.conventions()),
              config.turns(),
              arrivals,
              exporters::routes,
              room::lateBytes,
              clock,
              meters);
      startLoops(keep(assembler), intake, turns, room);

      // A backlog is replayed with all its turns open, so it has to stay small beside the heap.
      long maxLagBytes = Math.min(Runtime.getRuntime().maxMemory() / 4, 64 << 20);
      var gate = new Gate(room, () -> assembler.lagBytes() > maxLagBytes);
      var listeners = keep(new Listeners(meters));
      started.push(gate::shut);
      started.push(
          () -> Optional.ofNullable(exporters.store()).ifPresent(SessionStore::endWatches));
      listeners.start(
          config,
          new Intake(intake, keys.access, arrivals, gate, exporters::sieve, clock, meters),
          new ApiEndpoint(
              keys.access, arrivals, new Controls(data, intake, turns, exporters, room)),
          new StatusEndpoint(keys.access, gate, meters));
      urls = listeners.urls();
    } catch (IOException | InterruptedException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Saves a start some time, if another thread calls it early. A failure shows when the store is
   * opened.
   */
  public static void loadLibraries() {
    try {
      SQLiteJDBCLoader.initialize();
    } catch (Exception e) {
      log.debug("Could not load SQLite", e);
    }
  }

  /** Only once every cursor is known. */
  private void startLoops(Assembler assembler, FileJournal intake, FileJournal turns, Room room) {
    keep(
        new Loop(
            "assemble",
            Duration.ZERO,
            () -> {
              if (!assembler.step()) {
                assembler.await(TICK);
              }
            }));
    keep(new Loop("trim-intake", CHORES_EVERY, intake::trim));
    keep(new Loop("trim-turns", CHORES_EVERY, turns::trim));
    keep(
        Loop.whileBusy(
            "trim-store",
            CHORES_EVERY,
            () -> {
              SessionStore store = exporters.store();
              return store != null && store.maintain();
            }));
    keep(new Loop("room", CHORES_EVERY, room::watch));
    keep(new Loop("keys", CHORES_EVERY, keys::refresh));
  }

  private <T extends AutoCloseable> T keep(T part) {
    started.push(part);
    return part;
  }

  /**
   * Takes up the routes, exporters and keys of another configuration. If it throws, none of them.
   */
  public synchronized void reload(Config next) throws IOException, InterruptedException {
    if (started.isEmpty()) {
      throw new IOException("the gateway has stopped");
    }
    exporters.apply(next);
    keys.apply(next.auth());
    config
        .fixedSections()
        .forEach(
            (name, value) -> {
              if (!value.equals(next.fixedSections().get(name))) {
                log.warn("The change to {} takes a restart", name);
              }
            });
  }

  /** Where it listens, under any of http, grpc, api and metrics. */
  public Map<String, URI> urls() {
    return urls;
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
