package dev.turngate.store;

import dev.turngate.otlp.TraceId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one session's turns. */
public final class Turns {
  private static final String OF_SESSION = Columns.TURNS + " WHERE session = ?";

  private final Database database;
  private final long session;

  Turns(Database database, long session) {
    this.database = database;
    this.session = session;
  }

  public Page<StoredTurn> list(Page.Query query) throws SQLException {
    return list("", query);
  }

  public Page<StoredTurn> closed(Page.Query query) throws SQLException {
    return list(" AND open = 0", query);
  }

  private Page<StoredTurn> list(String condition, Page.Query query) throws SQLException {
    var parameters = new ArrayList<Object>(List.of(session));
    parameters.addAll(query.bounds(place(query.after())));
    var turns = new ArrayList<StoredTurn>();
    for (StoredTurn turn :
        database.list(
            OF_SESSION + condition + query.sql("tiebreak"), Columns::turn, parameters.toArray())) {
      turns.add(ScoreRows.with(database, turn));
    }
    return query.cut(turns);
  }

  private Page.@Nullable Place place(@Nullable String id) throws SQLException {
    String sql =
        """
        SELECT position, tiebreak FROM turns WHERE ref = coalesce(
          (SELECT ref FROM turns WHERE session = ?1 AND id = ?2),
          (SELECT turn FROM former_turns WHERE session = ?1 AND id = ?2))
        """;
    return id == null
        ? null
        : NotStored.unlessNull(database.first(sql, Columns::place, session, id), "turn", id);
  }

  public StoredTurn get(String id) throws SQLException {
    return ScoreRows.with(
        database,
        NotStored.unlessNull(
            database.first(OF_SESSION + " AND id = ?", Columns::turn, session, id), "turn", id));
  }

  public @Nullable StoredTurn find(TraceId traceId, int part) throws SQLException {
    String sql =
        Columns.TURNS
            + " WHERE "
            + database.engine.unindexed("session")
            + " = ?1 AND project = (SELECT project FROM sessions WHERE ref = ?1) AND trace_id = ?2 AND part = ?3";
    StoredTurn turn = database.first(sql, Columns::turn, session, traceId.bytes().copy(), part);
    return turn == null ? null : ScoreRows.with(database, turn);
  }
}
