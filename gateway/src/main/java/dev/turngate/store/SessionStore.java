package dev.turngate.store;

import dev.turngate.journal.Disk;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The session store: one connection that writes, for any thread in turn, and a reader for whoever
 * asks.
 */
public final class SessionStore implements Closeable {
  /** Ingest goes on between the transactions of a long deletion. */
  private static final int DELETED_AT_ONCE = 100;

  private final Path file;
  private volatile Retention retention;
  private final Clock clock;
  private final Database database;
  private final Tombstones tombstones;
  private final Watches watches = new Watches();
  private final ReentrantLock writing = new ReentrantLock(true);

  /** Whether the write-ahead log may hold pages from before a deletion. */
  private boolean logHoldsDeleted;

  public SessionStore(Path file, Retention retention, Clock clock) throws IOException {
    this.file = file;
    this.retention = retention;
    this.clock = clock;
    try {
      Migrations.checkFormat(file);
      Disk.open(file).close(); // SQLite gives its other files the permissions of this one.
      database = new Database(file, false);
      database.script("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA secure_delete = ON");
      // The cursor moves once a commit returns, so a commit must outlast a power cut.
      database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
      database.script(
          "PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY");
      Migrations.apply(database);
      tombstones = new Tombstones(database);
    } catch (SQLException e) {
      throw new IOException("cannot open " + file + ": " + e.getMessage(), e);
    }
  }

  public void retain(Retention newRetention) {
    retention = newRetention;
  }

  /** Writes one state of the store to a new file, without holding up the writer. */
  public void copyTo(Path copy) throws IOException {
    Disk.open(copy, StandardOpenOption.TRUNCATE_EXISTING).close();
    try (var reader = new Database(file, true)) {
      reader.update("VACUUM INTO ?", copy.toString());
    } catch (SQLException e) {
      throw new IOException("cannot copy the store: " + e.getMessage(), e);
    }
  }

  public StoreReader reader(String project) throws SQLException {
    return new StoreReader(file, project);
  }

  public Watch watch(String project, String sessionId) {
    return watches.open(new Watches.Session(project, sessionId));
  }

  public void endWatches() {
    watches.endAll();
  }

  /**
   * One transaction, in which a repeat changes nothing. Returns how many new spans or logs it kept.
   */
  public long write(List<Parcel> batch) throws SQLException {
    return alone(
        () -> {
          var writer = new TurnWriter(database, tombstones, clock.millis());
          long kept = database.transaction(() -> write(batch, writer));
          writer.tell(watches);
          return kept;
        });
  }

  private long write(List<Parcel> batch, TurnWriter writer) throws SQLException {
    long kept = 0;
    Map<TurnKey, List<Revision>> turns = new LinkedHashMap<>();
    Set<TurnKey> logged = new LinkedHashSet<>();
    for (Parcel parcel : batch) {
      if (parcel instanceof Revision revision) {
        turns.computeIfAbsent(revision.key(), key -> new ArrayList<>(1)).add(revision);
      } else {
        kept += EventRows.write(parcel, database, tombstones, logged);
      }
    }
    for (List<Revision> revisions : turns.values()) {
      kept += writer.write(revisions) ? Parcel.news(revisions) : 0;
    }
    for (TurnKey key : logged) {
      writer.reread(key);
    }
    writer.finish();
    return kept;
  }

  /** Overwrites what the store and its index have of the session. */
  public void delete(String project, String sessionId) throws SQLException {
    long nowMillis = clock.millis();
    if (!alone(() -> database.transaction(() -> deleteSome(project, sessionId, nowMillis)))) {
      throw new NotStored("session", sessionId);
    }
    for (boolean more = true; more; ) {
      more = alone(() -> database.transaction(() -> deleteSome(project, sessionId, nowMillis)));
    }
    alone(this::emptyLog);
  }

  private boolean deleteSome(String project, String sessionId, long nowMillis) throws SQLException {
    Map<Long, TraceId> turns = new HashMap<>();
    database.forEach(
        "SELECT ref, trace_id FROM turns WHERE session = (SELECT ref FROM sessions WHERE project = ? AND id = ?) LIMIT ?",
        row -> turns.put(row.getLong(1), TraceId.of(Slice.of(row.getBytes(2)))),
        project,
        sessionId,
        DELETED_AT_ONCE);
    if (turns.isEmpty()) {
      return false;
    }
    tombstones.add(project, sessionId, nowMillis);
    for (TraceId traceId : turns.values()) {
      tombstones.add(new TurnKey(project, traceId), nowMillis);
    }
    var index = new SearchIndex(database);
    new Eraser(database, index).erase(turns.keySet());
    index.flush();
    logHoldsDeleted = true;
    return true;
  }

  /** Waits a while for readers. If one outlasts that, {@link #maintain} tries again. */
  private boolean emptyLog() throws SQLException {
    logHoldsDeleted =
        logHoldsDeleted
            && Objects.requireNonNull(database.number("PRAGMA wal_checkpoint(TRUNCATE)")) != 0;
    return logHoldsDeleted;
  }

  /** Does a bounded amount of the deleting that is due, and returns whether more may be. */
  public boolean maintain() throws IOException {
    try {
      alone(this::emptyLog);
      return !retention.equals(Retention.FOREVER)
          && alone(() -> new Trimmer(database, retention).trim(clock.millis()));
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  private <T> T alone(Database.Work<T> work) throws SQLException {
    writing.lock();
    try {
      return work.run();
    } finally {
      writing.unlock();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      alone(
          () -> {
            database.close();
            return true;
          });
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
