package dev.turngate.gateway;

import com.google.common.collect.Maps;
import dev.turngate.agentlogs.LogsToSpans;
import dev.turngate.api.ApiEndpoint;
import dev.turngate.api.StatusEndpoint;
import dev.turngate.assemble.Assembler;
import dev.turngate.config.Config;
import dev.turngate.config.Role;
import dev.turngate.dialect.Dialects;
import dev.turngate.follow.FollowSettings;
import dev.turngate.follow.Follower;
import dev.turngate.journal.FileJournal;
import dev.turngate.journal.FileJournals;
import dev.turngate.journal.Journals;
import dev.turngate.journal.SetAside;
import dev.turngate.kafka.KafkaJournals;
import dev.turngate.kafka.KafkaSettings;
import dev.turngate.mcp.McpEndpoint;
import dev.turngate.receive.AdmissionControl;
import dev.turngate.receive.Arrivals;
import dev.turngate.receive.Intake;
import dev.turngate.receive.ScoreEndpoint;
import dev.turngate.receive.SignalFilter;
import dev.turngate.route.Subscription;
import dev.turngate.settings.ConfigException;
import dev.turngate.store.SessionStore;
import io.micrometer.core.instrument.Counter;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteJDBCLoader;

/** A running gateway. The stages start from the last to the first, and stop the other way. */
public final class Gateway implements AutoCloseable {
  public static final String VERSION =
      Objects.requireNonNullElse(
          Gateway.class.getPackage().getImplementationVersion(), "unpackaged");

  private static final Logger log = LoggerFactory.getLogger(Gateway.class);

  private static final Duration MAINTENANCE_EVERY = Duration.ofSeconds(1);

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final Supplier<Config> source;
  private final Config config;
  private final Counter failedReloads;
  private final Exporters exporters;
  private final Dialects dialects;
  private final Keys keys;
  private final Intake intake;
  private final Map<String, URI> urls;

  /** {@code source} reads the configuration, now and at each reload. */
  public Gateway(Supplier<Config> source, Clock clock) throws IOException, InterruptedException {
    this.source = source;
    config = source.get();
    try {
      var data = keep(new DataFolder(config.dataDir()));
      var meters = keep(new Meters()).registry;
      failedReloads =
          Counter.builder("turngate.reload.failures")
              .description("Reloads that changed nothing, for a mistake")
              .register(meters);
      KafkaSettings kafka = config.journal().kafka();
      Journals journals =
          keep(
              kafka == null
                  ? new FileJournals(
                      data.root, config.journal().partitions(), config.journal().maxBytes(), meters)
                  : new KafkaJournals(kafka, meters));
      dialects = new Dialects(config.conventions());
      dialects.setPrices(config.prices());
      var setAside = new SetAside(data.root, meters);
      exporters =
          keep(new Exporters(data, journals, setAside, config.roles(), dialects, clock, meters));
      exporters.apply(config);
      keys = new Keys(config);
      var diskMonitor =
          new DiskMonitor(
              config.journal(), Files.getFileStore(data.root), journals, exporters, clock, meters);
      var arrivals = new Arrivals(clock);
      var assemblers =
          new Assemblers(
              config,
              dialects,
              journals,
              arrivals,
              setAside,
              exporters,
              diskMonitor,
              clock,
              meters);
      if (config.roles().contains(Role.ASSEMBLE)) {
        keep(journals.join(Journals.Stage.INTAKE, Assembler.CURSOR, assemblers));
      }
      // From files, a backlog is replayed with all its turns open, so it has to stay small beside
      // the heap.
      long maxLagBytes =
          kafka == null ? Math.min(Runtime.getRuntime().maxMemory() / 4, 64 << 20) : Long.MAX_VALUE;
      var admission = new AdmissionControl(diskMonitor, () -> assemblers.lagBytes() > maxLagBytes);
      intake =
          new Intake(
              journals,
              keys.access,
              arrivals,
              admission,
              new SignalFilter(
                  (signal, item) -> exporters.routes().anyNeeds(each -> each.wants(signal, item)),
                  () -> exporters.routes().anyNeeds(Subscription::normalizes),
                  new LogsToSpans()),
              clock,
              meters);
      intake.configure(config.processors(), config.auth().rateLimits());
      FollowSettings hosted = config.openai();
      if (hosted != null && config.roles().contains(Role.RECEIVE)) {
        keep(
            journals.join(
                Journals.Stage.FOLLOW,
                Follower.CURSOR,
                partition ->
                    follow(
                        new Follower(
                            hosted,
                            partition.apply(Journals.Stage.FOLLOW),
                            intake,
                            clock,
                            meters))));
      }
      startMaintenance(journals, diskMonitor);
      if (config.roles().contains(Role.EXPORT)) {
        keep(
            Loop.whileBusy(
                "scores", MAINTENANCE_EVERY, new ScoreForwarder(exporters, intake)::step));
      }
      var listeners =
          keep(
              new Listeners(
                  config, intake, new StatusEndpoint(keys.access, admission, meters), meters));
      urls = listeners.urls();
      started.push(admission::stopAdmitting);
      started.push(
          () -> Optional.ofNullable(exporters.store()).ifPresent(SessionStore::endWatches));
      var api =
          new ApiEndpoint(
              keys.access,
              arrivals,
              new GatewayOperator(data, journals, exporters, diskMonitor, config, this),
              clock);
      listeners.start(
          api,
          new McpEndpoint(keys.access, api, VERSION),
          new ScoreEndpoint(intake, keys.access, clock));
      keep(new Loop("certificates", MAINTENANCE_EVERY, listeners::refreshCertificates));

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

  /** Call this only once every cursor is open, or a journal could be trimmed past one. */
  private void startMaintenance(Journals journals, DiskMonitor diskMonitor) {
    if (journals instanceof FileJournals files) {
      for (Journals.Stage stage : Journals.Stage.values()) {
        for (FileJournal partition : files.of(stage)) {
          keep(new Loop("trim-" + stage.label(), MAINTENANCE_EVERY, partition::trim));
        }
      }
    } else if (journals instanceof KafkaJournals kafka) {
      keep(new Loop("kafka", MAINTENANCE_EVERY, kafka::watch));
    }
    keep(
        Loop.whileBusy(
            "trim-store",
            MAINTENANCE_EVERY,
            () -> {
              SessionStore store = exporters.store();
              return store != null && store.maintain();
            }));
    keep(new Loop("erasures", MAINTENANCE_EVERY, exporters::applyErasures));
    keep(new Loop("disk", MAINTENANCE_EVERY, diskMonitor::watch));
    keep(new Loop("keys", MAINTENANCE_EVERY, keys::refresh));
  }

  private static Closeable follow(Follower follower) {
    Loop loop = Loop.whileBusy("openai", Duration.ofMillis(100), follower::step);
    return () -> {
      follower.stop();
      loop.close();
    };
  }

  private <T extends AutoCloseable> T keep(T part) {
    started.push(part);
    return part;
  }

  /**
   * Reads the configuration again, and returns the sections whose change takes a restart. If it
   * throws, all stays as it was.
   */
  public synchronized List<String> reload() throws IOException, InterruptedException {
    if (started.isEmpty()) {
      throw new IOException("the gateway has stopped");
    }
    Config next;
    try {
      next = source.get();
      exporters.apply(next);
    } catch (ConfigException | IOException e) {
      failedReloads.increment();
      log.error("The settings stay as they were: {}", e.getMessage());
      throw e;
    }
    keys.apply(next.auth());
    dialects.setPrices(next.prices());
    intake.configure(next.processors(), next.auth().rateLimits());
    List<String> fixed =
        Maps.difference(config.fixedSections(), next.fixedSections())
            .entriesDiffering()
            .keySet()
            .stream()
            .sorted()
            .toList();
    fixed.forEach(name -> log.warn("The change to {} takes a restart", name));
    log.info("Reloaded the settings");
    return fixed;
  }

  public Path dataDir() {
    return config.dataDir();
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
