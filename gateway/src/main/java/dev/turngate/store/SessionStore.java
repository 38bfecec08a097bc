package dev.turngate.store;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import dev.turngate.privacy.Erasures;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.Revision;
import dev.turngate.turn.SignalRecord;
import dev.turngate.turn.TurnKey;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** The session store. Any thread may use it. */
public final class SessionStore implements Closeable {
  /** The name of the SQLite file in the data folder. */
  public static final String FILE = "sessions.db";

  /**
   * In a shared store, a transaction holds two locks for each record, and other writers may wait
   * for those.
   */
  private static final int SHARED_RECORDS_AT_ONCE = 100;

  private final Watches watches = new Watches();
  private final ErasureLog erasures = new ErasureLog();
  private final Clock clock;
  final Engine engine;
  final @Nullable PostgresUrl url;
  private volatile boolean backfilling;
  private volatile Retention retention = Retention.FOREVER;

  /** Opens the store in PostgreSQL if there is a URL, and otherwise in the file. */
  public SessionStore(Path file, @Nullable PostgresUrl url, Clock clock) throws IOException {
    this.clock = clock;
    this.url = url;
    try {
      engine = url == null ? new Sqlite(file, watches).open() : new Postgres(url, watches);
      engine.write(erasures::refresh);
      backfilling = engine.write(Backfill::step);
    } catch (SQLException e) {
      throw new IOException("cannot open " + (url == null ? file : url) + ": " + e.getMessage(), e);
    }
  }

  /** Refuses a file that a newer release wrote, without changing it. */
  public static void checkFormat(Path file) throws IOException {
    try {
      new Sqlite(file, new Watches()).checkFormat();
    } catch (SQLException e) {
      throw new IOException("cannot open " + file + ": " + e.getMessage(), e);
    }
  }

  /**
   * Whether the failure is one that passes, such as a database that is down, overloaded or locked.
   */
  public static boolean isTemporary(SQLException failure) {
    // These SQLSTATE classes are connection, rollback, insufficient resources and operator
    // intervention.
    return failure instanceof SQLTransientException
        || String.valueOf(failure.getSQLState()).matches("(08|40|53|57)...")
        || (failure instanceof SQLiteException
            && failure.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code);
  }

  public void retain(Retention newRetention) {
    retention = newRetention;
  }

  /**
   * Writes one state of the store to a new file. Returns false for PostgreSQL, which has its own
   * backups.
   */
  public boolean copyTo(Path copy) throws IOException {
    try {
      if (engine instanceof Sqlite sqlite) {
        sqlite.copyTo(copy);
      }
      return engine instanceof Sqlite;
    } catch (SQLException e) {
      throw new IOException("cannot copy the store: " + e.getMessage(), e);
    }
  }

  public StoreReader reader(String project) {
    return new StoreReader(new Database(engine, true), project);
  }

  public Watch watch(String project, String sessionId) {
    return watches.open(Watches.Session.of(project, sessionId));
  }

  public Watch watchClosing(String project) {
    return watch(project, Watches.ALL);
  }

  public void endWatches() {
    watches.endAll(Watch.End.STOPPING);
  }

  /** A repeat changes nothing. Returns how many new spans or logs it kept. */
  public long write(List<ExportRecord> batch) throws SQLException {
    long kept = 0;
    for (List<ExportRecord> some :
        Lists.partition(batch, engine.isShared() ? SHARED_RECORDS_AT_ONCE : Integer.MAX_VALUE)) {
      Written written = engine.write(database -> write(some, database));
      kept += written.kept();
      Set<Long> withResponses = written.withResponses();
      if (written.hasErased()) {
        engine.scrub();
      }
      if (engine.isShared() && !withResponses.isEmpty()) {
        // Another node may have been writing the same call, which neither transaction could see.
        engine.write(
            database -> {
              var describer = new TurnDescriber(database, new Tombstones(database));
              describer.eraser().eraseRepeats(withResponses);
              describer.finish(false);
              return true;
            });
      }
    }
    return kept;
  }

  private record Written(long kept, Set<Long> withResponses, boolean hasErased) {}

  private Written write(List<ExportRecord> batch, Database database) throws SQLException {
    Map<TurnKey, List<Revision>> turns = new LinkedHashMap<>();
    for (ExportRecord record : batch) {
      if (record instanceof Revision revision) {
        turns.computeIfAbsent(revision.key(), key -> new ArrayList<>(1)).add(revision);
      }
    }
    if (batch.stream().anyMatch(SignalRecord.class::isInstance)) {
      database.lockAll(); // Logs may be of more traces than there are locks.
    }
    database.lock(
        turns.values().stream()
            .flatMap(List::stream)
            .flatMap(
                each ->
                    Stream.of(
                        each.key(),
                        Watches.Session.of(each.key().project(), each.summary().sessionId()))));
    var tombstones = new Tombstones(database);
    var writer = new TurnWriter(database, tombstones, erasures.refresh(database), clock.millis());
    long kept = 0;
    SetMultimap<TurnKey, Long> logged = LinkedHashMultimap.create();
    for (ExportRecord record : batch) {
      kept +=
          record instanceof Revision
              ? 0
              : EventRows.write(record, database, tombstones, logged)
                  + ScoreRows.write(record, database, tombstones);
    }
    for (List<Revision> revisions : turns.values()) {
      kept += writer.write(revisions);
    }
    for (TurnKey key : logged.keySet()) {
      writer.reread(key, logged.get(key));
    }
    return new Written(kept, writer.finish(), writer.hasErased);
  }

  /** Takes the session out of the store and its index. */
  public void delete(String project, String sessionId) throws SQLException {
    new Deletions(engine, project, clock.millis()).deleteSession(sessionId);
  }

  /** Erases the turns that have a pair of metadata, or with {@code dryRun} only finds them. */
  public ErasedTurns erase(String project, String key, String value, boolean dryRun)
      throws SQLException {
    var deletions = new Deletions(engine, project, clock.millis());
    return dryRun ? deletions.find(key, value) : deletions.erase(key, value, erasures);
  }

  /** Returns the erasures that this node knows of, without asking the database. */
  public Erasures erasures() {
    return erasures.known();
  }

  /** Learns of the erasures that were written since, by other nodes too. */
  public void refreshErasures() throws IOException {
    try {
      engine.write(erasures::refresh);
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  /** Hands on a bounded number of the scores that are due, and returns whether more may be. */
  public boolean forwardScores(DueScores.Forwarder forwarder) throws IOException {
    try {
      return DueScores.forward(engine, clock.millis(), forwarder);
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  /**
   * Does a bounded amount of the backfilling and deleting that is due, and returns whether more may
   * be.
   */
  public boolean maintain() throws IOException {
    Retention kept = retention;
    try {
      backfilling = backfilling && engine.write(Backfill::step);
      if (!kept.equals(Retention.FOREVER)
          && engine.write(database -> new RetentionEnforcer(database, kept).trim(clock.millis()))) {
        return true;
      }
      engine.write(database -> ScoreRows.expire(database, clock.millis(), kept.maxAge()));
      engine.tidy(kept.maxBytes());
      return backfilling;
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      engine.close();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
