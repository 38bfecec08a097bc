package dev.turngate.gateway;

import dev.turngate.api.Operator;
import dev.turngate.assemble.TurnSettings;
import dev.turngate.config.Config;
import dev.turngate.export.ExporterRunner;
import dev.turngate.journal.FileJournals;
import dev.turngate.journal.Journals;
import dev.turngate.journal.SetAside;
import dev.turngate.privacy.Scrubber;
import dev.turngate.route.Routes;
import dev.turngate.route.Subscription;
import dev.turngate.store.ErasedTurns;
import dev.turngate.store.SessionStore;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out the operator's commands. */
record GatewayOperator(
    DataFolder data,
    Journals journals,
    Exporters exporters,
    DiskMonitor diskMonitor,
    Config config,
    Gateway gateway)
    implements Operator {
  @Override
  public String version() {
    return Gateway.VERSION;
  }

  @Override
  public @Nullable URI receiver() {
    return config.receivesOtlp() ? gateway.urls().get("http") : null;
  }

  @Override
  public boolean servesApiApart() {
    return config.api() != null;
  }

  @Override
  public Space space() throws IOException {
    Map<String, Long> used = new LinkedHashMap<>();
    used.put("intake", journals.bytes(Journals.Stage.INTAKE));
    used.put("turns", journals.bytes(Journals.Stage.TURNS));
    used.put("store", size(data.root, SessionStore.FILE));
    used.put("parked", size(data.parked(), ""));
    used.put("set_aside", size(data.root.resolve(SetAside.FOLDER), ""));
    return new Space(
        used,
        diskMonitor.maxBytes,
        diskMonitor.floor.free.bytes(),
        diskMonitor.floor.bytes,
        diskMonitor.secondsLeft(),
        diskMonitor.shortage());
  }

  private static long size(Path folder, String prefix) throws IOException {
    try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
      return files
          .map(Path::toFile)
          .filter(file -> file.getName().startsWith(prefix))
          .mapToLong(java.io.File::length)
          .sum();
    }
  }

  @Override
  public List<ExporterRunner> runners() {
    return List.copyOf(exporters.runners().values());
  }

  @Override
  public @Nullable SessionStore store() {
    return exporters.store();
  }

  @Override
  public long dropBacklog(ExporterRunner runner) throws IOException, InterruptedException {
    return exporters.dropBacklog(runner, 0);
  }

  @Override
  public List<String> reload() throws IOException, InterruptedException {
    return gateway.reload();
  }

  @Override
  public void applyErasures() throws IOException {
    exporters.applyErasures();
  }

  /**
   * A turn may stay open, and then stalled. The file that it is in holds a further late window of
   * others.
   */
  @Override
  public @Nullable Duration journalsKeep() {
    TurnSettings turns = config.turns();
    return journals.isLocal()
        ? turns.idleTimeout().plus(turns.maxPause()).plus(turns.lateWindow().multipliedBy(2))
        : null;
  }

  @Override
  public boolean hidesFromStore(String key, String value) {
    Routes routes = exporters.routes();
    return routes.all().stream()
        .anyMatch(
            route ->
                routes.anyNeeds(route.to(), Subscription::isStore)
                    && new Scrubber(route.privacy()).changes(key, value));
  }

  @Override
  public Set<String> mayHave(ErasedTurns erased) {
    Routes routes = exporters.routes();
    Set<String> names = new TreeSet<>(erased.routedTo().keySet());
    if (journals.isLocal()) {
      runners().stream()
          .filter(
              runner ->
                  !runner.mayHaveDeliveredSince(erased.routedTo().getOrDefault(runner.name, 0L)))
          .forEach(runner -> names.remove(runner.name));
    }
    if (erased.hasUnknownRoutes()) {
      routes.all().forEach(route -> names.addAll(route.to()));
    }
    names.removeIf(name -> routes.needs(name, Subscription::isStore));
    return names;
  }

  @Override
  public void checkBackup() throws IOException {
    if (!journals.isLocal()) {
      throw new IOException(
          "A cluster's data is in Kafka and PostgreSQL, which have their own backups.");
    }
    if (diskMonitor.floor.measure() < size(data.root, SessionStore.FILE)) {
      throw new IOException(
          "A backup first copies the store within the data folder, and the disk has no room for that.");
    }
  }

  @Override
  @SuppressWarnings("try")
  public void backUp(OutputStream zip) throws IOException {
    try (Closeable pinned = ((FileJournals) journals).pin()) {
      Backup.write(data, store(), zip);
    }
  }
}
