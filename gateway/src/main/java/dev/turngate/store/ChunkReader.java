package dev.turngate.store;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.StoreProto;
import dev.turngate.turn.TurnKey;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the bodies of chunks, and follows what they copy from earlier ones. It needs no
 * transaction: a chunk's body never changes, however it is stored, and a checksum shows a read that
 * a deletion cut across.
 */
final class ChunkReader {
  private static final long MAX_CACHED_BYTES = 4 << 20;

  /** A chain of copies leads through a turn's small chunks, so one query fetches many. */
  private static final String WITH_THOSE_BEFORE =
      """
      SELECT ref, depth, body FROM chunks
      WHERE turn = (SELECT turn FROM chunks WHERE ref = ?1) AND ref <= ?1 AND ref > ?1 - 10000
        AND (ref = ?1 OR (depth > 0 AND length(body) < 16384))
      ORDER BY ref DESC LIMIT 32
      """;

  private static final String OF_TRACE =
      "SELECT depth, body FROM chunks JOIN turns ON turns.ref = chunks.turn WHERE chunks.ref = ? AND project = ? AND trace_id = ?";

  private final Database database;

  /**
   * The trace that a chunk must belong to, since a deleted chunk's ref may be given to another. A
   * writer needs none.
   */
  private final @Nullable TurnKey trace;

  private final Map<Long, Delta> cache = new HashMap<>();
  private long cachedBytes;

  ChunkReader(Database database, @Nullable TurnKey trace) {
    this.database = database;
    this.trace = trace;
  }

  Slice read(Chunk chunk) throws SQLException {
    return chunk.body() == null ? read(chunk.ref()) : chunk.body().plain();
  }

  /**
   * A chunk is written out in full before its source is deleted, so a second try finds it whole.
   */
  Slice read(long ref) throws SQLException {
    Slice body = tryToRead(ref);
    if (body == null) {
      forget();
      body = tryToRead(ref);
    }
    return NotStored.unlessNull(
        body, "trace", trace == null ? "chunk " + ref : trace.traceId().hex());
  }

  private @Nullable Slice tryToRead(long ref) throws SQLException {
    Delta wanted =
        trace == null
            ? database.first(
                "SELECT depth, body FROM chunks WHERE ref = ?", ChunkReader::delta, ref)
            : database.first(
                OF_TRACE, ChunkReader::delta, ref, trace.project(), trace.traceId().bytes().copy());
    if (wanted == null || wanted.whole() != null) {
      return wanted == null ? null : wanted.whole();
    }
    byte[] out = new byte[wanted.length()];
    // Copies lead only to earlier chunks, so each is opened once if the latest goes first.
    var pending = new TreeMap<Long, Deque<Delta.Range>>();
    pending.put(ref, new ArrayDeque<>(List.of(new Delta.Range(0, out.length, 0))));
    while (!pending.isEmpty()) {
      long current = pending.lastKey();
      Deque<Delta.Range> ranges = Objects.requireNonNull(pending.get(current));
      Delta delta = current == ref ? wanted : source(current);
      if (delta == null) {
        return null;
      }
      while (!ranges.isEmpty()) {
        delta.resolve(
            ranges.pop(),
            out,
            (chunk, range) ->
                pending
                    .computeIfAbsent(
                        chunk == Delta.SELF ? current : chunk, first -> new ArrayDeque<>())
                    .push(range));
      }
      pending.remove(current);
    }
    Slice body = Slice.of(out);
    return wanted.describes(body) ? body : null;
  }

  private @Nullable Delta source(long ref) throws SQLException {
    if (!cache.containsKey(ref)) {
      if (cachedBytes > MAX_CACHED_BYTES) {
        forget();
      }
      database.forEach(
          WITH_THOSE_BEFORE,
          row -> {
            if (!cache.containsKey(row.getLong("ref"))
                && (row.getLong("ref") == ref || cachedBytes <= MAX_CACHED_BYTES)) {
              Delta delta = delta(row);
              cache.put(row.getLong("ref"), delta);
              cachedBytes += delta.bytes();
            }
          },
          ref);
    }
    return cache.get(ref);
  }

  private void forget() {
    cache.clear();
    cachedBytes = 0;
  }

  private static Delta delta(ResultSet row) throws SQLException {
    Slice stored = Columns.compressed(row.getBytes("body")).plain();
    try {
      return row.getLong("depth") == 0
          ? new Delta(stored)
          : new Delta(StoreProto.Delta.parseFrom(stored.buffer()));
    } catch (InvalidProtocolBufferException e) {
      throw new SQLException("a chunk is damaged", e);
    }
  }
}
