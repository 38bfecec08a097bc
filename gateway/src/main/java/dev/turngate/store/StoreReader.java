package dev.turngate.store;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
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

  public UsageReport usage() {
    return new UsageReport(database, project);
  }

  /** Takes one turn. */
  public interface TurnVisitor {
    void accept(StoredTurn turn) throws SQLException, IOException;
  }

  /** Refuses if the turns from this time on cannot be listed yet. */
  public void checkListable(long fromMillis) throws SQLException {
    Backfill.requireDone(database, fromMillis);
  }

  /**
   * Visits the closed turns that meet the filter, in the order of their start, with their scores.
   */
  public void forEachTurn(TurnFilter filter, TurnVisitor visitor) throws SQLException, IOException {
    LongStream.Builder refs = LongStream.builder();
    UsageScan.run(database, project, filter, page -> page.forEach(turn -> refs.add(turn.ref())));
    for (long ref : refs.build().toArray()) {
      TurnRows.Row row = new TurnRows(database).find(ref);
      if (row != null && row.project().equals(project)) {
        visitor.accept(ScoreRows.with(database, row.turn()));
      }
    }
  }

  public Search search(TurnFilter filter) {
    return new Search(database, project, sessions(), filter);
  }

  public Suggestions suggestions() {
    return new Suggestions(database, project);
  }

  public Turns turns(String sessionId) throws SQLException {
    return new Turns(database, sessions().ref(sessionId));
  }

  public @Nullable StoredTurn turn(TraceId traceId, int part) throws SQLException {
    StoredTurn turn =
        database.first(
            Columns.TURNS + " WHERE project = ? AND trace_id = ? AND part = ?",
            Columns::turn,
            project,
            traceId.bytes().copy(),
            part);
    return turn == null ? null : ScoreRows.with(database, turn);
  }

  public Subagents subagents(String sessionId) throws SQLException {
    return new Subagents(database, sessions().ref(sessionId));
  }

  /**
   * Returns the ids of the turn's spans whose messages came as logs. A trace's only turn also has
   * those of missing spans.
   */
  public List<Long> spansWithLogs(StoredTurn turn) throws SQLException {
    var key = new TurnKey(project, turn.traceId());
    List<Long> ids = EventRows.spanIds(key, database);
    if (!ids.isEmpty() && new TurnRows(database).count(key) > 1) {
      ids.retainAll(Set.copyOf(spans(turn).logKeys().values()));
    }
    return ids;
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
    var key = new TurnKey(project, turn.traceId());
    var bodies = new ChunkReader(database, key);
    List<Chunk> chunks =
        atOnce(
            () -> {
              StoredTurn current = turn(turn.traceId(), turn.part());
              var loaded = new ArrayList<Chunk>();
              for (Chunk chunk :
                  current == null ? List.<Chunk>of() : Chunk.ofTurn(database, current.ref())) {
                loaded.add(
                    new Chunk(chunk.ref(), chunk.facts(), Compressed.of(bodies.read(chunk))));
              }
              return loaded;
            });
    return chunks.isEmpty() ? null : new StoredSpans(database, key, chunks);
  }

  public StoredSpans spans(StoredTurn turn) throws SQLException {
    return new StoredSpans(
        database, new TurnKey(project, turn.traceId()), Chunk.ofTurn(database, turn.ref()));
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }
}
