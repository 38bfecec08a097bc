package dev.turngate.store;

import dev.turngate.export.Courier;
import dev.turngate.export.Exporter;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
  public void deliver(List<Revision> batch, Courier courier) throws Courier.Stopped {
    Map<TurnKey, List<Revision>> turns = new LinkedHashMap<>();
    for (Revision revision : batch) {
      turns.computeIfAbsent(revision.key(), key -> new ArrayList<>(1)).add(revision);
    }
    long kept = courier.persist(() -> database.transaction(() -> write(turns)));
    courier.exported(kept);
    courier.skipped(newSpans(batch) - kept);
  }

  private long write(Map<TurnKey, List<Revision>> turns) throws SQLException {
    long kept = 0;
    for (List<Revision> revisions : turns.values()) {
      kept += writer.write(revisions) ? newSpans(revisions) : 0;
    }
    return kept;
  }

  private static long newSpans(List<Revision> revisions) {
    long spans = 0;
    for (Revision revision : revisions) {
      spans += revision.kind() == Revision.Kind.AMENDED ? 0 : revision.spans();
    }
    return spans;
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
