package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.FactsCodec;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Some of a turn's spans, which are stored together. A span of the body that has no facts here is
 * never read.
 *
 * @param ref 0 if the chunk is not stored yet
 * @param body an export request, or null if it has to be read from the store
 */
record Chunk(long ref, List<Facts> facts, @Nullable Compressed body) {
  /** Returns a turn's chunks in the order that they were stored, without their bodies. */
  static List<Chunk> ofTurn(Database database, long turn) throws SQLException {
    return database.list(
        "SELECT ref, facts FROM chunks WHERE turn = ? ORDER BY ref",
        row ->
            new Chunk(row.getLong(1), FactsCodec.decode(Columns.compressed(row.getBytes(2))), null),
        turn);
  }

  static Set<Long> spanIds(List<Chunk> chunks) {
    return chunks.stream()
        .flatMap(chunk -> chunk.facts().stream())
        .map(Facts::spanId)
        .collect(Collectors.toSet());
  }
}
