package dev.turngate.gateway;

import dev.turngate.api.ApiEndpoint;
import dev.turngate.api.StatusEndpoint;
import dev.turngate.assemble.Assembler;
import dev.turngate.config.Config;
import dev.turngate.config.ExporterConfig;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway. The stages start from the last to the first, and stop the other way. */
public final class Gateway implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Gateway.class);

  /** How late a deadline may be noticed. */
  private static final Duration TICK = Duration.ofMillis(50);

  private static final Duration TRIM_EVERY = Duration.ofSeconds(2);

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final Config config;
  private final Clock clock;
  private final Map<String, URI> urls;

  public Gateway(Config config, Clock clock) throws IOException {
    this.config = config;
    this.clock = clock;
    try {
      urls = start();
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private Map<String, URI> start() throws IOException {
    var data = keep(new DataFolder(config.dataDir()));
    var meters = keep(new Meters());
    var arrivals = new Arrivals(clock);
    // Before the journals open, so that a store from a newer release leaves them untouched too.
    var exporters = keep(new Exporters());
    for (ExporterConfig exporter : config.exporters()) {
      exporters.open(exporter, data, clock);
    }
    SessionStore store = exporters.store();
    config.unrouted().forEach(name -> log.warn("No route names exporter {}", name));

    var turns = keep(new FileJournal(data.turns(), meters.registry));
    var intake = keep(new FileJournal(data.intake(), meters.registry));
    started.push(exporters::stop);
    exporters.start(turns, clock, meters.registry);

    var assembler =
        new Assembler(
            intake,
            turns,
            new Dialects(config.conventions()),
            config.turns(),
            arrivals,
            store != null,
            clock,
            meters.registry);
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

    if (store != null) {
      keep(Loop.whileBusy("trim-store", TRIM_EVERY, store::maintain));
    }
    var keys = new Keys(config);
    keep(new Loop("keys", TRIM_EVERY.dividedBy(2), keys::refresh));
    // A backlog is replayed with all its turns open, so it has to stay small beside the heap.
    long maxLagBytes = Math.min(Runtime.getRuntime().maxMemory() / 4, 64 << 20);
    var gate = new Gate(Files.getFileStore(data.root), () -> assembler.lagBytes() > maxLagBytes);
    var receiver =
        new Intake(intake, keys.access, arrivals, gate, exporters.sieve(), clock, meters.registry);
    var listeners = keep(new Listeners(meters.registry));
    started.push(gate::shut);
    if (store != null) {
      started.push(store::endWatches);
    }
    listeners.start(
        config,
        receiver,
        new ApiEndpoint(keys.access, arrivals, store),
        new StatusEndpoint(keys.access, gate, meters.registry));
    return listeners.urls();
  }

  private <T extends AutoCloseable> T keep(T part) {
    started.push(part);
    return part;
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
