package dev.turngate.store;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one project's data and can reach no other. Open one for a request; it never waits for the
 * writer.
 */
public final class StoreReader implements AutoCloseable {
  /** Reads that belong together. */
  public interface Reads<T> {
    T run() throws SQLException;
  }

  private final Database database;
  private final String project;

  StoreReader(Database database, String project) {
    this.database = database;
    this.project = project;
  }

  /**
   * Runs reads that see one state of the store. SQLite cannot empty its log meanwhile, so they must
   * not wait for a client.
   */
  public <T> T atOnce(Reads<T> reads) throws SQLException {
    return database.transaction(reads::run);
  }

  public Sessions sessions() {
    return new Sessions(database, project);
  }

  public Overview overview() {
    return new Overview(database, project);
  }

  public Search search() {
    return new Search(database, project, sessions());
  }

  public Turns turns(String sessionId) throws SQLException {
    return new Turns(database, sessions().ref(sessionId));
  }

  public @Nullable StoredTurn turn(TraceId traceId, int part) throws SQLException {
    return database.first(
        Columns.TURNS + " WHERE project = ? AND trace_id = ? AND part = ?",
        Columns::turn,
        project,
        traceId.bytes().copy(),
        part);
  }

  public Subagents subagents(String sessionId) throws SQLException {
    return new Subagents(database, sessions().ref(sessionId));
  }

  /** Returns the ids of the spans in the turn's trace whose messages came as logs. */
  public List<Long> spansWithLogs(StoredTurn turn) throws SQLException {
    return EventRows.spanIds(new TurnKey(project, turn.traceId()), database);
  }

  public List<Item> logs(StoredTurn turn, long spanId) throws SQLException {
    return EventRows.read(new TurnKey(project, turn.traceId()), spanId, database);
  }

  /**
   * Reads a turn with all its compressed spans at once, or returns null if it is gone. An open
   * turn's spans are replaced when it closes, so a slow reader could not fetch them one chunk at a
   * time.
   */
  public @Nullable StoredSpans snapshot(StoredTurn turn) throws SQLException {
    List<StoredSpans.Chunk> chunks =
        database.list(
            "SELECT chunks.ref, facts, body FROM turns JOIN chunks ON chunks.turn = turns.ref WHERE project = ? AND trace_id = ? AND part = ? ORDER BY 1",
            row ->
                new StoredSpans.Chunk(
                    row.getLong(1),
                    FactsCodec.decode(Columns.compressed(row.getBytes(2))),
                    Columns.compressed(row.getBytes(3))),
            project,
            turn.traceId().bytes().copy(),
            turn.part());
    return chunks.isEmpty()
        ? null
        : new StoredSpans(database, new TurnKey(project, turn.traceId()), chunks);
  }

  public StoredSpans spans(StoredTurn turn) throws SQLException {
    return new StoredSpans(
        database, new TurnKey(project, turn.traceId()), StoredSpans.chunks(database, turn.ref()));
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }
}
