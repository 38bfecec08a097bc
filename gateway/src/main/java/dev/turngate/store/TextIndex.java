package dev.turngate.store;

import dev.turngate.search.Document;
import dev.turngate.search.Query;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An engine's full-text index, which has each turn's {@link Document} under the turn's ref. */
interface TextIndex {
  void add(Database database, long ref, Document document, boolean open) throws SQLException;

  /**
   * Takes turns out. Unless that is {@code thorough}, their words may stay in the file for a while.
   */
  void remove(Database database, Collection<Long> refs, boolean thorough) throws SQLException;

  /** Takes turns out thoroughly, and leaves no piece of a word that only they had. */
  default void erase(Database database, Collection<Long> refs) throws SQLException {
    remove(database, refs, true);
  }

  /** Returns a query for the {@code rowid} and {@code document} of every row. */
  String rows();

  /**
   * Returns a query for the {@code rowid}s that match ?1, from ?2 up to ?3, the greatest ?4 of
   * them. {@code conditions} follow its own, each after an AND.
   */
  String matches(String conditions);

  /** Returns the condition that a row's document holds the value of this parameter. */
  String holds(String parameter);

  /** Returns the first parameter of {@link #matches}, for the clauses of a {@link Query}. */
  String expression(Database database, List<List<String>> clauses) throws SQLException;

  /** Returns a query with the same matches, which is quicker where a tag leaves few rows. */
  default Query forFewRows(Database database, Query query) throws SQLException {
    return query;
  }

  default @Nullable Document document(Database database, long ref) throws SQLException {
    return database.first(
        "SELECT document FROM (" + rows() + ") AS indexed WHERE rowid = ?",
        row -> new Document(row.getString(1)),
        ref);
  }
}
