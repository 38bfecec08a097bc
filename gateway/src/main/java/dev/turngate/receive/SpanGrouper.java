package dev.turngate.receive;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.score.ScoreEvents;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Sorts one request's spans by trace into intake records, leaving out those with impossible ids.
 */
final class SpanGrouper {
  private static final int RECORD_SPANS = 4096;
  private static final int RECORD_BYTES = 4 << 20;

  private final Map<TraceId, List<Item>> traces = new LinkedHashMap<>();
  private final List<Item> evaluations = new ArrayList<>(0);
  private int accepted;
  private int rejected;
  private String firstFault = "";
  private String firstCause = "";

  private SpanGrouper() {}

  static Ack sort(Slice request, IntakeRecord.Kind kind, Records records) {
    var grouper = new SpanGrouper();
    Requests.forEach(
        request,
        sent -> {
          Records.checkRoom(grouper.accepted);
          Item span = records.processing.apply(sent);
          if (span == null) {
            grouper.accepted++;
          } else {
            grouper.add(span);
          }
        });
    grouper.traces.forEach((id, spans) -> addInPieces(kind, id, spans, records));
    grouper.evaluations.forEach(records::addScore);
    return new Ack(grouper.accepted, grouper.rejected, grouper.firstFault, grouper.firstCause);
  }

  /**
   * The assembler reads a whole record at a time, so many spans of one trace make several records.
   */
  private static void addInPieces(
      IntakeRecord.Kind kind, TraceId id, List<Item> spans, Records records) {
    for (int from = 0, to = 0; from < spans.size(); from = to) {
      for (long bytes = 0;
          to < spans.size() && to - from < RECORD_SPANS && bytes < RECORD_BYTES;
          to++) {
        bytes += spans.get(to).bytes().length();
      }
      records.add(kind, id, spans.subList(from, to));
    }
  }

  private void add(Item span) {
    TraceId traceId = TraceId.INVALID;
    long spanId = 0;
    boolean referencesFit = true;
    SpanView view = null;
    for (var in = new ProtoReader(span.bytes()); in.next(); ) {
      switch (in.field()) {
        case Span.TRACE_ID_FIELD_NUMBER -> traceId = TraceId.of(in.bytes());
        case Span.SPAN_ID_FIELD_NUMBER -> spanId = SpanId.of(in.bytes());
        case Span.PARENT_SPAN_ID_FIELD_NUMBER -> referencesFit &= fits(in, SpanId.BYTES);
        case Span.LINKS_FIELD_NUMBER -> referencesFit &= linkFits(in.bytes());
        case Span.EVENTS_FIELD_NUMBER -> {
          if (ScoreEvents.isEvaluation(in.bytes())) {
            Records.checkRoom(evaluations.size());
            view = view == null ? new SpanView(span) : view;
            evaluations.add(ScoreEvents.ofSpanEvent(view, in.bytes()));
          }
        }
        default -> {}
      }
    }
    if (traceId.equals(TraceId.INVALID)) {
      reject("its trace id is not 16 bytes, or is all zeroes");
    } else if (spanId == 0) {
      reject("its span id is not 8 bytes, or is all zeroes");
    } else if (!referencesFit) {
      reject("the id of its parent or of a link has the wrong length");
    } else {
      traces.computeIfAbsent(traceId, id -> new ArrayList<>()).add(span);
      accepted++;
    }
  }

  private static boolean linkFits(Slice link) {
    boolean fits = true;
    for (var in = new ProtoReader(link); in.next(); ) {
      switch (in.field()) {
        case Span.Link.TRACE_ID_FIELD_NUMBER -> fits &= fits(in, TraceId.BYTES);
        case Span.Link.SPAN_ID_FIELD_NUMBER -> fits &= fits(in, SpanId.BYTES);
        default -> {}
      }
    }
    return fits;
  }

  private static boolean fits(ProtoReader id, int bytes) {
    return id.bytes().length() == 0 || id.bytes().length() == bytes;
  }

  private void reject(String cause) {
    if (rejected++ == 0) {
      firstCause = cause;
      firstFault = "span " + (accepted + 1) + " of the request was dropped: " + cause;
    }
  }
}
