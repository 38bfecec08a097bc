package dev.turngate.store;

import dev.turngate.otlp.Slice;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what was deleted, without saying what it was, so that a replay cannot bring it back. It
 * serves one transaction.
 */
final class Tombstones {
  private final Database database;

  /** This saves the lookups in a store where nothing was ever deleted. */
  private boolean any;

  Tombstones(Database database) throws SQLException {
    this.database = database;
    any = database.number("SELECT 1 FROM tombstones LIMIT 1") != null;
  }

  void add(TurnKey trace, long nowMillis) throws SQLException {
    add(digest(trace), nowMillis);
  }

  void add(String project, String sessionId, long nowMillis) throws SQLException {
    add(digest(project, sessionId), nowMillis);
  }

  private void add(byte[] digest, long nowMillis) throws SQLException {
    any = true;
    database.update(
        "INSERT INTO tombstones VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET deleted_millis = excluded.deleted_millis",
        digest,
        nowMillis);
  }

  boolean cover(TurnKey trace) throws SQLException {
    return any && deletedMillis(digest(trace)) != null;
  }

  /**
   * A deleted session takes with it the turns that had begun to arrive. A later turn starts it
   * anew.
   */
  boolean cover(Revision revision) throws SQLException {
    Long deleted =
        any
            ? deletedMillis(digest(revision.key().project(), revision.summary().sessionId()))
            : null;
    return (deleted != null && revision.sinceMillis() < deleted) || cover(revision.key());
  }

  private @Nullable Long deletedMillis(byte[] digest) throws SQLException {
    return database.number(
        "SELECT deleted_millis FROM tombstones WHERE digest = ?", (Object) digest);
  }

  private static byte[] digest(TurnKey trace) {
    return Slice.of(trace.project() + " trace " + trace.traceId().hex()).sha256().copy();
  }

  private static byte[] digest(String project, String sessionId) {
    return Slice.of(project + " session " + sessionId).sha256().copy();
  }
}
