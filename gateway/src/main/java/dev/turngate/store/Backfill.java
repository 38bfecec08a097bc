package dev.turngate.store;

import com.google.common.collect.Maps;
import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Metadata;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.SpanView;
import dev.turngate.turn.Turn;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives the turns that a migration has marked their usage and their standard metadata. */
final class Backfill {
  private static final int TURNS_AT_ONCE = 500;

  /** The latest turns go first, since reports are mostly of them. */
  private static final String DUE =
      "SELECT ref FROM stale_turns ORDER BY ref DESC LIMIT " + TURNS_AT_ONCE;

  private Backfill() {}

  /** Refuses a read that would miss turns which began from this time on. */
  static void requireDone(Database database, long fromMillis) throws SQLException {
    if (database.number(
            "SELECT 1 FROM stale_turns WHERE ref >= ? LIMIT 1", TurnRows.firstRefAt(fromMillis))
        != null) {
      throw new Unanswerable(
          "The store is being upgraded, the latest turns first, and "
              + database.number("SELECT count(*) FROM stale_turns")
              + " are left. Try again later.",
          true);
    }
  }

  /** Does a bounded number of turns, and returns whether more may be due. */
  static boolean step(Database database) throws SQLException {
    if (database.list(DUE, row -> row.getLong(1)).isEmpty()) {
      return false;
    }
    database.lockAll();
    var rows = new TurnRows(database);
    var rollups = new Rollups(database);
    var dialects = new Dialects(Conventions.DEFAULTS);
    for (long ref : database.list(DUE, row -> row.getLong(1))) {
      TurnRows.Row row = rows.find(ref);
      if (row != null) {
        StoredTurn stored = row.turn();
        Turn turn =
            new StoredSpans(database, row.key(), withStandardMetadata(database, row, dialects))
                .turn();
        rollups.remove(row);
        rows.save(
            row,
            new TurnRows.Draft(
                row.key(),
                stored.part(),
                stored.open(),
                turn.summary(),
                stored.text(),
                row.verdict()));
        if (!stored.open()) {
          rollups.add(row.project(), ref, turn);
        }
      }
      database.update("DELETE FROM stale_turns WHERE ref = ?", ref);
    }
    rollups.flush();
    return true;
  }

  /**
   * The stored facts are changed too, since a late span has the turn worked out from them again.
   */
  private static List<Chunk> withStandardMetadata(
      Database database, TurnRows.Row row, Dialects dialects) throws SQLException {
    var bodies = new ChunkReader(database, row.key());
    var chunks = new ArrayList<Chunk>();
    for (Chunk chunk : Chunk.ofTurn(database, row.ref())) {
      Map<Long, Map<String, String>> read = new HashMap<>();
      for (Item span : Requests.items(bodies.read(chunk))) {
        Facts now = dialects.read(new SpanView(span));
        read.put(now.spanId(), Maps.filterKeys(now.metadata(), Metadata.STANDARD::contains));
      }
      List<Facts> facts =
          chunk.facts().stream()
              .map(each -> with(each, read.getOrDefault(each.spanId(), Map.of())))
              .toList();
      if (!facts.equals(chunk.facts())) {
        database.update(
            "UPDATE chunks SET facts = ? WHERE ref = ?", ChunkWriter.encode(facts), chunk.ref());
      }
      chunks.add(new Chunk(chunk.ref(), facts, null));
    }
    return chunks;
  }

  private static Facts with(Facts facts, Map<String, String> standard) {
    var metadata = new Metadata();
    facts.metadata().forEach(metadata::put);
    standard.forEach(metadata::put);
    // What an SDK says of a whole trace is on no span.
    Metadata.USER_KEYS.forEach(key -> metadata.put(Metadata.USER, facts.metadata().get(key)));
    return facts.with(facts.type(), facts.usage(), metadata.pairs(), facts.words());
  }
}
