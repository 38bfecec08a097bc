package dev.turngate.store;

import dev.turngate.otlp.TraceId;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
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
   * They see one state of the store. Its log cannot be emptied meanwhile, so they must not wait for
   * a client.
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

  public StoredSpans spans(StoredTurn turn) throws SQLException {
    return new StoredSpans(
        database, new TurnKey(project, turn.traceId()), StoredSpans.chunks(database, turn.ref()));
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }
}
