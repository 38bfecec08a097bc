package dev.turngate.store;

import dev.turngate.search.Document;
import dev.turngate.search.Query;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Two FTS5 tables. Open turns have the smaller one, since each is soon taken out again. */
final class SqliteIndex implements TextIndex {
  private static final List<String> TABLES = List.of("search", "open_search");

  /** Looking up more terms takes longer than reading the rows of a few sessions. */
  private static final int MAX_TERMS_FOR_FEW_ROWS = 50;

  private static final String NEXT_TERM =
      "SELECT min(term) FROM ("
          + inBoth(
              "SELECT * FROM (SELECT term FROM %s_terms WHERE term >= ?1 AND term <= ?2 LIMIT 1)")
          + ")";

  /** Only readers ask for prefixes, and each serves one request. */
  private final Map<String, List<String>> completed = new HashMap<>();

  private static String inBoth(String query) {
    return TABLES.stream().map(query::formatted).collect(Collectors.joining(" UNION ALL "));
  }

  @Override
  public void add(Database database, long ref, Document document, boolean open)
      throws SQLException {
    database.update(
        open
            ? "INSERT INTO open_search (rowid, document) VALUES (?, ?)"
            : "INSERT INTO search (rowid, document) VALUES (?, ?)",
        ref,
        document.text());
  }

  /**
   * Taking each word out in place could not keep up with ingest. The others go when the index is
   * next merged.
   */
  @Override
  public void remove(Database database, Collection<Long> refs, boolean thorough)
      throws SQLException {
    if (!thorough) {
      database.update("INSERT INTO search (search, rank) VALUES ('secure-delete', 0)");
    }
    for (String table : TABLES) {
      for (long ref : refs) {
        database.update("DELETE FROM " + table + " WHERE rowid = ?", ref);
      }
    }
    if (!thorough) {
      database.update("INSERT INTO search (search, rank) VALUES ('secure-delete', 1)");
    }
  }

  /**
   * FTS5 files each page under the start of its first term, and keeps that key after the term is
   * deleted. Only a merge of the index renews it.
   */
  @Override
  public void erase(Database database, Collection<Long> refs) throws SQLException {
    var words = new TreeSet<String>();
    for (long ref : refs) {
      Optional.ofNullable(document(database, ref)).ifPresent(each -> words.addAll(each.words()));
    }
    remove(database, refs, true);
    for (String table : words.isEmpty() ? List.<String>of() : TABLES) {
      if (hasKeyOfErased(database, table, words)) {
        // An index of one segment would not be merged, so this row makes a second.
        database.script(
            "INSERT INTO %1$s (rowid, document) VALUES (-1, 'x'); INSERT INTO %1$s (%1$s) VALUES ('optimize'); DELETE FROM %1$s WHERE rowid = -1"
                .formatted(table));
      }
    }
  }

  private static boolean hasKeyOfErased(Database database, String table, NavigableSet<String> words)
      throws SQLException {
    // A key's first byte names the index, and its last character may be cut short.
    for (String key :
        database.list(
            "SELECT CAST(substr(term, 2) AS TEXT) FROM " + table + "_idx WHERE length(term) > 1",
            row -> row.getString(1).replace("\uFFFD", ""))) {
      String word = words.ceiling(key);
      if (word != null
          && word.startsWith(key)
          && database.first(
                  NEXT_TERM, row -> row.getString(1), key, key + Completions.LAST_CHARACTER)
              == null) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String rows() {
    return inBoth("SELECT rowid, document FROM %s");
  }

  @Override
  public String matches(String conditions) {
    return inBoth(
            "SELECT rowid FROM %1$s WHERE %1$s MATCH ?1 AND rowid >= ?2 AND rowid < ?3"
                + conditions)
        + " ORDER BY 1 DESC LIMIT ?4";
  }

  @Override
  public String holds(String parameter) {
    return "instr(document, " + parameter + ") > 0";
  }

  @Override
  public String expression(Database database, List<List<String>> clauses) throws SQLException {
    var all = new StringJoiner(" AND ");
    for (List<String> clause : clauses) {
      var any = new StringJoiner(" OR ", "(", ")");
      for (String term : termsOf(database, clause)) {
        any.add(('"' + term + '"').replace("*\"", "\"*"));
      }
      all.add(any.toString());
    }
    return all.toString();
  }

  @Override
  public Query forFewRows(Database database, Query query) throws SQLException {
    Query quicker = query;
    for (List<String> clause : query.clauses()) {
      if (termsOf(database, clause).size() > MAX_TERMS_FOR_FEW_ROWS) {
        quicker = quicker.withPhraseFor(clause);
      }
    }
    return quicker;
  }

  private List<String> termsOf(Database database, List<String> clause) throws SQLException {
    var terms = new ArrayList<String>();
    for (String term : clause) {
      if (term.endsWith(Query.PREFIX) && !completed.containsKey(term)) {
        completed.put(
            term,
            Completions.of(
                term, (from, to) -> database.first(NEXT_TERM, row -> row.getString(1), from, to)));
      }
      terms.addAll(completed.getOrDefault(term, List.of(term)));
    }
    return terms;
  }
}
