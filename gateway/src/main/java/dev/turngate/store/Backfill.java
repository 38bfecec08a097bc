package dev.turngate.store;

import com.google.common.collect.Maps;
import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Metadata;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.SpanView;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works out again all that follows from the turns that a migration has marked, with their standard
 * metadata.
 */
final class Backfill {
  private static final Logger log = LoggerFactory.getLogger(Backfill.class);
  private static final int TURNS_AT_ONCE = 500;
  private static final long BYTES_AT_ONCE = 32 << 20;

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
    var describer = new TurnDescriber(database, new Tombstones(database));
    var dialects = new Dialects(Conventions.DEFAULTS);
    long bytes = 0;
    for (var due = database.list(DUE, row -> row.getLong(1)).iterator();
        due.hasNext() && bytes < BYTES_AT_ONCE; ) {
      long ref = due.next();
      TurnRows.Row row = rows.find(ref);
      List<Chunk> chunks = row == null ? null : readUnlessDamaged(database, row, dialects);
      if (row != null && chunks != null) {
        describer.describe(
            row.key(),
            row,
            row.turn().part(),
            row.turn().open(),
            new StoredSpans(database, row.key(), chunks),
            chunks,
            Set.of(),
            row.verdict());
        bytes +=
            chunks.stream().flatMap(chunk -> chunk.facts().stream()).mapToLong(Facts::bytes).sum();
      }
      database.update("DELETE FROM stale_turns WHERE ref = ?", ref);
    }
    describer.finish(false);
    return true;
  }

  /** A damaged turn must not hold up the others, and stays as it is. */
  private static @Nullable List<Chunk> readUnlessDamaged(
      Database database, TurnRows.Row row, Dialects dialects) throws SQLException {
    try {
      return withStandardMetadata(database, row, dialects);
    } catch (RuntimeException e) {
      log.error(
          "The stored trace {} cannot be read, and is left out of search and reports",
          row.key().traceId().hex(),
          e);
      return null;
    }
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
