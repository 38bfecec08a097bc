package dev.turngate.receive;

import dev.turngate.journal.NewerRecordException;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.proto.JournalProto;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * What the intake journal holds: the part of one request that belongs to one trace. journal.proto
 * describes its stored form. It is encoded by hand, because the generated code would copy every
 * payload once more.
 *
 * @param traceId invalid for logs and metrics, which are not sorted by trace
 * @param origin where the record was first written, if this is a copy; otherwise {@link #ORIGINAL}
 * @param revision when it was fetched from a source whose spans change; otherwise 0
 * @param payload a checked OTLP export request
 */
public record IntakeRecord(
    Kind kind,
    String project,
    long arrivalMillis,
    TraceId traceId,
    long origin,
    long revision,
    Slice payload) {
  public static final long ORIGINAL = -1;

  /** Stored by position: add new kinds at the end. */
  public enum Kind {
    SPANS,
    /** What an SDK says of a trace as a whole, as one span without an id. */
    TRACE_METADATA,
    LOGS,
    METRICS,
    /** Later versions of spans that were fetched before. */
    AMENDMENTS,
    /**
     * Logs that carry the messages of one trace, for the exporters that join them to their spans.
     */
    MESSAGES,
    /** Logs that are all scores. */
    SCORES,
    /** Scores with their destinations. The payload is a record for the turn journal. */
    ROUTED_SCORES,
    /** The spans of one trace that a filter dropped. The payload is a list of {@link Dropped}. */
    DROPPED
  }

  private static final int KIND = JournalProto.IntakeRecord.KIND_FIELD_NUMBER;
  private static final int PROJECT = JournalProto.IntakeRecord.PROJECT_FIELD_NUMBER;
  private static final int ARRIVAL = JournalProto.IntakeRecord.ARRIVAL_MILLIS_FIELD_NUMBER;
  private static final int TRACE_ID = JournalProto.IntakeRecord.TRACE_ID_FIELD_NUMBER;
  private static final int ORIGIN = JournalProto.IntakeRecord.ORIGIN_FIELD_NUMBER;
  private static final int REVISION = JournalProto.IntakeRecord.REVISION_FIELD_NUMBER;
  private static final int PAYLOAD = JournalProto.IntakeRecord.PAYLOAD_FIELD_NUMBER;

  public boolean hasSpans() {
    return kind == Kind.SPANS || kind == Kind.AMENDMENTS;
  }

  public IntakeRecord copiedFrom(long firstOffset) {
    return new IntakeRecord(kind, project, arrivalMillis, traceId, firstOffset, revision, payload);
  }

  public ByteBuffer encode() {
    return writeHead(new ProtoWriter(maxHeadBytes() + payload.length()))
        .bytes(PAYLOAD, payload)
        .slice()
        .buffer();
  }

  /** Encodes the record with these items added to its payload, which saves copying them first. */
  ByteBuffer encode(List<Item> items, int maxBytes, ProtoWriter out) {
    int from = out.size();
    long begun = writeHead(out).begin(PAYLOAD, maxBytes);
    Requests.write(items, out.raw(payload));
    out.end(begun);
    return out.slice().buffer().position(from);
  }

  int maxHeadBytes() {
    return project.length() + 80;
  }

  @SuppressWarnings("EnumOrdinal")
  private ProtoWriter writeHead(ProtoWriter out) {
    out.varint(KIND, kind.ordinal()).text(PROJECT, project).varint(ARRIVAL, arrivalMillis);
    out.bytes(TRACE_ID, traceId.bytes()).varint(REVISION, revision);
    return origin == ORIGINAL ? out : out.varint(ORIGIN, origin);
  }

  public static IntakeRecord decode(Slice bytes) {
    var in = new Fields(bytes, PAYLOAD);
    return new IntakeRecord(
        NewerRecordException.choose(Kind.values(), in.number(KIND)),
        in.text(PROJECT),
        in.number(ARRIVAL),
        TraceId.of(in.bytes(TRACE_ID)),
        in.has(ORIGIN) ? in.number(ORIGIN) : ORIGINAL,
        in.number(REVISION),
        in.bytes(PAYLOAD));
  }
}
