package dev.turngate.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.content.Content;
import dev.turngate.content.Events;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Turn;
import dev.turngate.turn.Versions;
import io.opentelemetry.proto.logs.v1.LogRecord;
import io.opentelemetry.proto.trace.v1.Span;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A stored turn's spans, a chunk at a time. They are enriched as they are read, from the facts of
 * all chunks, so an amendment never has to rewrite one.
 */
public final class StoredSpans {
  /** A chunk, and the ids of the spans whose winning version is in it. */
  private record Chunk(long ref, Set<Long> winners) {}

  private final Database database;
  private final String project;
  private final TraceId traceId;
  private final List<Chunk> chunks = new ArrayList<>();
  private final Turn turn;
  private final Enrichment enrichment;
  private int read;

  StoredSpans(Database database, String project, StoredTurn stored) throws SQLException {
    this.database = database;
    this.project = project;
    this.traceId = stored.traceId();
    var all =
        database.list(
            "SELECT ref, facts FROM chunks WHERE turn = ? ORDER BY ref",
            row -> Map.entry(row.getLong(1), FactsCodec.decode(compressed(row.getBytes(2)))),
            stored.ref());
    var versions = new Versions();
    all.forEach(chunk -> chunk.getValue().forEach(versions::offer));
    for (var chunk : all) {
      var winners = chunk.getValue().stream().filter(versions::won).map(Facts::spanId);
      chunks.add(new Chunk(chunk.getKey(), winners.collect(Collectors.toSet())));
    }
    turn = new Turn(traceId, versions);
    enrichment = turn.enrichment();
  }

  /** The winning spans of the next chunk, or null after the last. */
  public @Nullable List<Item> next() throws SQLException {
    if (read == chunks.size()) {
      return null;
    }
    var spans = new ArrayList<Item>();
    spans(chunks.get(read++)).forEach((id, span) -> spans.add(enrichment.apply(span, id, false)));
    return spans;
  }

  /** Opens only the chunks that hold the span and those that describe the same call. */
  public JsonNode content(long spanId) throws SQLException, InvalidProtocolBufferException {
    List<Long> call = turn.sameCall(spanId);
    if (call.isEmpty()) {
      throw new NotStored("span", SpanId.hex(spanId));
    }
    var content = new Content();
    for (long id : call) {
      Chunk chunk =
          chunks.stream().filter(each -> each.winners().contains(id)).findFirst().orElseThrow();
      Item span = Objects.requireNonNull(spans(chunk).get(id));
      content.add(Span.parseFrom(span.bytes().buffer()), logs(id));
    }
    return content.toJson(turn.isTool(spanId));
  }

  private List<LogRecord> logs(long spanId) throws SQLException, InvalidProtocolBufferException {
    var logs = new ArrayList<LogRecord>();
    for (Item log : EventRows.read(project, new Events.Owner(traceId, spanId), database)) {
      logs.add(LogRecord.parseFrom(log.bytes().buffer()));
    }
    logs.sort(
        Comparator.comparingLong(
            log ->
                log.getTimeUnixNano() == 0
                    ? log.getObservedTimeUnixNano()
                    : log.getTimeUnixNano()));
    return logs;
  }

  private Map<Long, Item> spans(Chunk chunk) throws SQLException {
    byte[] body =
        database.first(
            "SELECT body FROM chunks WHERE ref = ?", row -> row.getBytes(1), chunk.ref());
    Map<Long, Item> spans = new LinkedHashMap<>();
    for (Item span : Requests.items(compressed(Objects.requireNonNull(body)).plain())) {
      spans.put(new SpanView(span).spanId(), span);
    }
    spans.keySet().retainAll(chunk.winners());
    return spans;
  }

  private static Compressed compressed(byte[] frame) {
    return new Compressed(Slice.of(frame));
  }
}
