package dev.turngate.store;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.FactsCodec;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Adds chunks to one turn. Agents repeat their history in every call, so a chunk with a large span
 * is stored as a {@link Delta} from the session's latest chunks where that is smaller.
 */
final class ChunkWriter {
  /** A chunk of smaller spans is stored as the journal has it, without being decompressed. */
  private static final int MIN_SPAN_BYTES = 32 << 10;

  private static final int MIN_EARLIER_BYTES = 2 << 20;
  private static final int MAX_EARLIER_CHUNKS = 16;

  private static final String VALUES =
      "(turn, stored_millis, facts, body, depth) VALUES (?, ?, ?, ?, ?)";

  /** An open turn's chunks are replaced soon, so no other turn copies from them. */
  private static final String LATEST =
      """
      SELECT ref, turn, depth FROM chunks WHERE turn IN (?1, (
        SELECT ref FROM turns WHERE session = (SELECT ref FROM sessions WHERE project = ?2 AND id = ?3)
          AND ref <> ?1 AND open = 0
        ORDER BY start_nanos DESC LIMIT 1))
      ORDER BY ref DESC
      """;

  private record Earlier(long ref, long turn, int depth) {}

  private final Database database;
  private final long turn;
  private final String project;
  private final String sessionId;
  private final long nowMillis;
  private final Set<Long> obsolete;
  private @Nullable DeltaEncoder encoder;

  /** {@code obsolete} are the refs of chunks that are about to be deleted. */
  ChunkWriter(
      Database database,
      long turn,
      String project,
      String sessionId,
      long nowMillis,
      Set<Long> obsolete) {
    this.project = project;
    this.sessionId = sessionId;
    this.database = database;
    this.turn = turn;
    this.nowMillis = nowMillis;
    this.obsolete = obsolete;
  }

  void add(List<Facts> facts, Compressed body) throws SQLException {
    if (facts.stream().allMatch(span -> span.bytes() < MIN_SPAN_BYTES)
        || body.plainBytes() > DeltaEncoder.WINDOW_BYTES) {
      database.append("chunks", VALUES, row(facts, body, 0));
      return;
    }
    if (encoder == null) {
      encoder = primed(Math.max(MIN_EARLIER_BYTES, 2L * body.plainBytes()));
    }
    DeltaEncoder.Encoded encoded = encoder.encode(body.plain(), turn);
    // Following copies costs each read time, so a small gain is not taken.
    boolean pays = encoded.delta().getLiterals().size() < 0.9 * body.plainBytes();
    int depth = pays ? encoded.depth() : 0;
    long ref =
        insert(facts, pays ? Compressed.of(Slice.of(encoded.delta().toByteArray())) : body, depth);
    encoder.stored(ref, depth);
    for (long source : pays ? Sets.difference(encoded.turns(), Set.of(turn)) : Set.<Long>of()) {
      database.update("INSERT INTO chunk_sources VALUES (?, ?, ?)", source, ref, turn);
    }
  }

  private long insert(List<Facts> facts, Compressed body, int depth) throws SQLException {
    return Objects.requireNonNull(
        database.number(
            "INSERT INTO chunks " + VALUES + " RETURNING ref", row(facts, body, depth)));
  }

  private Object[] row(List<Facts> facts, Compressed body, int depth) {
    return new Object[] {turn, nowMillis, encode(facts), body.zstd().copy(), depth};
  }

  static byte[] encode(List<Facts> facts) {
    return Compressed.of(FactsCodec.encode(facts).plain()).zstd().copy();
  }

  /** Returns an encoder that knows about so many bytes of the latest chunks. */
  private DeltaEncoder primed(long wantedBytes) throws SQLException {
    var reader = new ChunkReader(database, null);
    Map<Earlier, Slice> bodies = new LinkedHashMap<>();
    long bytes = 0;
    for (Earlier chunk :
        database.list(
            LATEST,
            row -> new Earlier(row.getLong(1), row.getLong(2), row.getInt(3)),
            turn,
            project,
            sessionId)) {
      if (!obsolete.contains(chunk.ref())
          && bodies.size() < MAX_EARLIER_CHUNKS
          && bytes < Math.min(wantedBytes, DeltaEncoder.WINDOW_BYTES / 2)) {
        Slice body = reader.read(chunk.ref());
        bodies.put(chunk, body);
        bytes += body.length();
      }
    }
    var fresh = new DeltaEncoder();
    for (var chunk : Lists.reverse(List.copyOf(bodies.entrySet()))) {
      fresh.remember(
          chunk.getKey().ref(), chunk.getKey().turn(), chunk.getKey().depth(), chunk.getValue());
    }
    return fresh;
  }

  /**
   * Makes the chunks of other turns independent of these turns' chunks, which can then be deleted
   * without leaving a byte behind.
   */
  static void detach(Database database, Collection<Long> turns) throws SQLException {
    Set<Long> leaving = Set.copyOf(turns);
    Set<Long> copying = new TreeSet<>();
    for (long turn : turns) {
      database.forEach(
          "DELETE FROM chunk_sources WHERE source_turn = ?1 OR turn = ?1 RETURNING chunk, turn",
          row -> {
            if (!leaving.contains(row.getLong(2))) {
              copying.add(row.getLong(1));
            }
          },
          turn);
    }
    var reader = new ChunkReader(database, null);
    for (long chunk : copying) {
      database.update(
          "UPDATE chunks SET body = ?, depth = 0 WHERE ref = ?",
          Compressed.of(reader.read(chunk)).zstd().copy(),
          chunk);
    }
  }
}
