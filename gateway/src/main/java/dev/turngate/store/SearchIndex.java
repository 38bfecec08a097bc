package dev.turngate.store;

import dev.turngate.search.Document;
import dev.turngate.search.DocumentWriter;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Writes the search index. FTS5 is fast only with rows in order and nothing between them, so they
 * wait for {@link #flush}.
 */
final class SearchIndex {

  private final Database database;
  private final Set<Long> outdated = new TreeSet<>();
  private final Set<Long> opened = new HashSet<>();
  private final Map<Long, Document> waiting = new TreeMap<>();

  SearchIndex(Database database) {
    this.database = database;
  }

  /** Returns the turn's document as this transaction has left it so far, if it has one. */
  @Nullable Document find(long ref) throws SQLException {
    return waiting.containsKey(ref) || outdated.contains(ref)
        ? waiting.get(ref)
        : database.index.document(database, ref);
  }

  /** {@code arguments} are the terms of its tools' arguments, by span id. */
  void add(
      long ref,
      TurnKey key,
      Turn turn,
      boolean open,
      QuestionAndAnswer text,
      Map<Long, String> arguments) {
    // Words are costly to take out again, and those of an open turn soon will be.
    QuestionAndAnswer searched = open ? text.previews() : text;
    if (open) {
      opened.add(ref);
    }
    String outcome = StoredTurn.outcome(open, turn.summary());
    waiting.put(
        ref,
        new DocumentWriter(key, turn.summary(), outcome, searched.question(), searched.answer())
            .withSteps(turn.steps(), arguments, !open));
  }

  void remove(long ref) {
    waiting.remove(ref);
    opened.remove(ref);
    outdated.add(ref);
  }

  /** This does the same as a thorough {@link #flush}, for turns that are gone for good. */
  void flushErased() throws SQLException {
    database.index.erase(database, outdated);
    outdated.clear();
    flush(true);
  }

  /**
   * Writes the waiting changes. Unless that is {@code thorough}, removed words may stay in the file
   * for a while.
   */
  void flush(boolean thorough) throws SQLException {
    if (!outdated.isEmpty()) {
      database.index.remove(database, outdated, thorough);
    }
    for (boolean open : List.of(false, true)) {
      for (var turn : waiting.entrySet()) {
        if (opened.contains(turn.getKey()) == open) {
          database.index.add(database, turn.getKey(), turn.getValue(), open);
        }
      }
    }
  }
}
