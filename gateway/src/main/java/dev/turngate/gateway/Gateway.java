package dev.turngate.gateway;

import dev.turngate.api.SessionsEndpoint;
import dev.turngate.api.StatusEndpoint;
import dev.turngate.assemble.Assembler;
import dev.turngate.config.Config;
import dev.turngate.config.ExporterConfig;
import dev.turngate.dialect.Dialects;
import dev.turngate.journal.FileJournal;
import dev.turngate.receive.Gate;
import dev.turngate.receive.Intake;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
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
  private final List<URI> urls;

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

  private List<URI> start() throws IOException {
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
        new Assembler(
            intake,
            turns,
            new Dialects(config.conventions()),
            config.turns(),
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

    // A backlog is replayed with all its turns open, so it has to stay small beside the heap.
    long maxLagBytes = Math.min(Runtime.getRuntime().maxMemory() / 4, 64 << 20);
    var gate = new Gate(Files.getFileStore(data.root), () -> assembler.lagBytes() > maxLagBytes);
    var receiver = new Intake(intake, gate, exporters.sieve(), clock, meters.registry);
    var listeners = keep(new Listeners(receiver, meters.registry));
    started.push(gate::shut);
    // HTTP last, so that /readyz speaks for both.
    if (config.grpc() != null) {
      listeners.serveGrpc(config.grpc());
    }
    if (config.http() != null) {
      var sessions = new SessionsEndpoint(exporters.hasStore() ? data.store() : null);
      listeners.serveHttp(config.http(), sessions, new StatusEndpoint(gate, meters.registry));
    }
    return listeners.urls();
  }

  private <T extends AutoCloseable> T keep(T part) {
    started.push(part);
    return part;
  }

  /** Where it listens, HTTP first. */
  public List<URI> urls() {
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
