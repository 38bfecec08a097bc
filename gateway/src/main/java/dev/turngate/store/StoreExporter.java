package dev.turngate.store;

import dev.turngate.export.Courier;
import dev.turngate.export.Exporter;
import dev.turngate.otlp.Signal;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes turns into the session store, a batch to a transaction. A repeat changes nothing. */
public final class StoreExporter implements Exporter {
  private final Database database;
  private final TurnWriter writer;

  public StoreExporter(Path file) throws IOException {
    try {
      Migrations.checkFormat(file);
      database = new Database(file, false);
      // The cursor moves once a commit returns, so a commit must outlast a power cut.
      database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
      database.script("PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 16777216");
      Migrations.apply(database);
    } catch (SQLException e) {
      throw new IOException("cannot open " + file + ": " + e.getMessage(), e);
    }
    writer = new TurnWriter(database);
  }

  @Override
  public boolean amends() {
    return true;
  }

  /** Batches are held compressed, so they can be large. */
  @Override
  public int batchBytes() {
    return 16 << 20;
  }

  @Override
  public Set<Signal> signals() {
    return Set.of(Signal.TRACES, Signal.LOGS);
  }

  @Override
  public void deliver(List<Parcel> batch, Courier courier) throws Courier.Stopped {
    long kept = courier.persist(() -> commit(batch));
    courier.exported(kept);
    courier.skipped(news(batch) - kept);
  }

  /** The two signals share the one connection. */
  private synchronized long commit(List<Parcel> batch) throws SQLException {
    return database.transaction(() -> write(batch));
  }

  private long write(List<Parcel> batch) throws SQLException {
    long kept = 0;
    Map<TurnKey, List<Revision>> turns = new LinkedHashMap<>();
    for (Parcel parcel : batch) {
      if (parcel instanceof Revision revision) {
        turns.computeIfAbsent(revision.key(), key -> new ArrayList<>(1)).add(revision);
      } else {
        kept += EventRows.write(parcel, database);
      }
    }
    for (List<Revision> revisions : turns.values()) {
      kept += writer.write(revisions) ? news(revisions) : 0;
    }
    return kept;
  }

  /** Amendments were counted when they were new. */
  private static long news(List<? extends Parcel> parcels) {
    return parcels.stream()
        .filter(
            each ->
                !(each instanceof Revision revision && revision.kind() == Revision.Kind.AMENDED))
        .mapToLong(Parcel::count)
        .sum();
  }

  @Override
  public void close() throws IOException {
    try {
      database.close();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
