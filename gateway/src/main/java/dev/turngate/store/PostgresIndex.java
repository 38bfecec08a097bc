package dev.turngate.store;

import com.google.common.primitives.Longs;
import dev.turngate.search.Document;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** A table with a GIN index. The server's own vacuum clears what is removed. */
final class PostgresIndex implements TextIndex {
  @Override
  public void add(Database database, long ref, Document document, boolean open)
      throws SQLException {
    database.append("search", "VALUES (?, ?)", ref, document.text());
  }

  @Override
  public void remove(Database database, Collection<Long> refs, boolean thorough)
      throws SQLException {
    database.update("DELETE FROM search WHERE rowid = ANY (?)", (Object) Longs.toArray(refs));
  }

  @Override
  public String rows() {
    return "SELECT rowid, document FROM search";
  }

  @Override
  public String matches(String conditions) {
    return "SELECT rowid FROM search WHERE terms @@ ?1::tsquery AND rowid >= ?2 AND rowid < ?3"
        + conditions
        + " ORDER BY 1 DESC LIMIT ?4";
  }

  @Override
  public String holds(String parameter) {
    return "strpos(document, " + parameter + ") > 0";
  }

  @Override
  public String expression(Database database, List<List<String>> clauses) {
    return clauses.stream()
        .map(
            clause ->
                clause.stream()
                    .map(term -> ("'" + term + "'").replace("*'", "':*"))
                    .collect(Collectors.joining(" | ", "(", ")")))
        .collect(Collectors.joining(" & "));
  }
}
