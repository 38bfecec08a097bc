package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Turn;
import dev.turngate.turn.Versions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A stored turn's spans, a chunk at a time. They are enriched as they are read, from the facts of
 * all chunks, so an amendment never has to rewrite one.
 */
public final class StoredSpans {
  private record Chunk(long ref, List<Facts> facts) {}

  private final Database database;
  private final Iterator<Chunk> chunks;
  private final Versions versions = new Versions();
  private final Enrichment enrichment;

  StoredSpans(Database database, StoredTurn turn) throws SQLException {
    this.database = database;
    List<Chunk> all =
        database.list(
            "SELECT ref, facts FROM chunks WHERE turn = ? ORDER BY ref",
            row -> new Chunk(row.getLong(1), FactsCodec.decode(compressed(row.getBytes(2)))),
            turn.ref());
    all.forEach(chunk -> chunk.facts().forEach(versions::offer));
    chunks = all.iterator();
    enrichment = new Turn(turn.traceId(), versions).enrichment();
  }

  /** The winning spans of the next chunk, or null after the last. */
  public @Nullable List<Item> next() throws SQLException {
    if (!chunks.hasNext()) {
      return null;
    }
    Chunk chunk = chunks.next();
    Set<Long> winners =
        chunk.facts().stream().filter(versions::won).map(Facts::spanId).collect(Collectors.toSet());
    byte[] body =
        database.first(
            "SELECT body FROM chunks WHERE ref = ?", row -> row.getBytes(1), chunk.ref());
    var spans = new ArrayList<Item>();
    for (Item item : Requests.items(compressed(Objects.requireNonNull(body)).plain())) {
      long spanId = new SpanView(item).spanId();
      if (winners.contains(spanId)) {
        spans.add(enrichment.apply(item, spanId, false));
      }
    }
    return spans;
  }

  private static Compressed compressed(byte[] frame) {
    return new Compressed(Slice.of(frame));
  }
}
