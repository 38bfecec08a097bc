package dev.turngate.store;

import dev.turngate.otlp.Slice;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what was deleted, without saying what it was, so that a replay cannot bring it back. It
 * serves one transaction.
 */
final class Tombstones {
  /** No session has this id. */
  private static final String ANY_SESSION = "";

  private final Database database;

  /** This saves the lookups in a store where nothing was ever deleted. */
  private boolean any;

  Tombstones(Database database) throws SQLException {
    this.database = database;
    any = database.number("SELECT 1 FROM tombstones LIMIT 1") != null;
  }

  /** Notes that the trace's turn in this session is deleted. */
  void add(TurnKey trace, String sessionId, long nowMillis) throws SQLException {
    add(digest(trace, ANY_SESSION), nowMillis);
    add(digest(trace, sessionId), nowMillis);
  }

  void add(String project, String sessionId, long nowMillis) throws SQLException {
    add(digest(project, sessionId), nowMillis);
  }

  /**
   * Notes that a stored turn is deleted, and its scores, which may not name its trace when they
   * come again. Returns the scores' ids.
   */
  List<String> add(TurnRows.Row turn, long nowMillis) throws SQLException {
    add(turn.key(), turn.summary().sessionId(), nowMillis);
    List<String> scores = ScoreTargets.claim(database, turn);
    for (String id : scores) {
      add(scoreDigest(turn.project(), id), nowMillis);
    }
    return scores;
  }

  boolean coverScore(String project, String id) throws SQLException {
    return any && deletedMillis(scoreDigest(project, id)) != null;
  }

  private static byte[] scoreDigest(String project, String id) {
    return Slice.of(project + " score " + id).sha256().copy();
  }

  private void add(byte[] digest, long nowMillis) throws SQLException {
    any = true;
    database.update(
        "INSERT INTO tombstones VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET deleted_millis = excluded.deleted_millis",
        digest,
        nowMillis);
  }

  /** Whether any turn of the trace is deleted. */
  boolean cover(TurnKey trace) throws SQLException {
    return cover(trace, ANY_SESSION);
  }

  boolean cover(TurnKey trace, String sessionId) throws SQLException {
    return any
        && (deletedMillis(digest(trace, sessionId)) != null
            || deletedMillis(digest(trace)) != null);
  }

  /**
   * A deleted session takes with it the turns that had begun to arrive. A later turn starts it
   * anew. Of a deleted turn's trace, only what is known to be another session's turn is kept.
   */
  boolean cover(Revision revision) throws SQLException {
    if (!any) {
      return false;
    }
    Summary turn = revision.summary();
    Long deleted = deletedMillis(digest(revision.key().project(), turn.sessionId()));

    return (deleted != null && revision.sinceMillis() < deleted)
        || cover(
            revision.key(), revision.isKnownToBeInItsSession() ? turn.sessionId() : ANY_SESSION);
  }

  private @Nullable Long deletedMillis(byte[] digest) throws SQLException {
    return database.number(
        "SELECT deleted_millis FROM tombstones WHERE digest = ?", (Object) digest);
  }

  private static byte[] digest(TurnKey trace, String sessionId) {
    return Slice.of(trace.project() + " turn " + trace.traceId().hex() + " " + sessionId)
        .sha256()
        .copy();
  }

  /** The first store format marks a deleted trace as a whole, with this digest. */
  private static byte[] digest(TurnKey trace) {
    return Slice.of(trace.project() + " trace " + trace.traceId().hex()).sha256().copy();
  }

  private static byte[] digest(String project, String sessionId) {
    return Slice.of(project + " session " + sessionId).sha256().copy();
  }
}
