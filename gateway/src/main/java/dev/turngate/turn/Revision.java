package dev.turngate.turn;

import dev.turngate.otlp.Fields;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import java.nio.ByteBuffer;

/**
 * What the turn journal holds: the summary of a whole turn, and some of its spans that are new.
 *
 * @param coveredIntake every intake record of this turn up to this offset is in the turn journal
 * @param intakeEnd where the intake journal ended then; a replay from there needs nothing here
 * @param spans how many are in {@code facts} and {@code body}; 0 when all were duplicates
 * @param body an export request with the enriched spans
 */
public record Revision(
    TurnKey key,
    long timeMillis,
    long coveredIntake,
    long intakeEnd,
    Kind kind,
    Summary summary,
    int spans,
    Compressed facts,
    Compressed body) {

  /** Stored by position: add new kinds at the end. */
  public enum Kind {
    /** New spans of a turn that has closed. */
    CLOSED,
    /** New spans of a turn that is too large or too old to wait for. */
    PART,
    /** Spans that were handed on before. Only the store takes them: providers would count both. */
    AMENDED
  }

  private static final int PROJECT = 1;
  private static final int TRACE_ID = 2;
  private static final int TIME = 3;
  private static final int COVERED_INTAKE = 4;
  private static final int INTAKE_END = 5;
  private static final int KIND = 6;
  private static final int SPANS = 7;
  private static final int FACTS = 8;
  private static final int BODY = 9;
  private static final int SESSION_ID = 10;
  private static final int TURN_ID = 11;
  private static final int OUTCOME = 12;
  private static final int START = 13;
  private static final int END = 14;
  private static final int USAGE = 15;
  private static final int AGENT_ID = 16;
  private static final int AGENT_NAME = 17;
  private static final int MODEL = 18;
  private static final int ERROR = 19;
  private static final int ALL_SPANS = 20;
  private static final int AGENTS = 21;
  private static final int GENERATIONS = 22;
  private static final int TOOLS = 23;

  @SuppressWarnings("EnumOrdinal")
  public ByteBuffer encode() {
    var out = new ProtoWriter(facts.frame().length() + body.frame().length() + 400);
    out.text(PROJECT, key.project())
        .bytes(TRACE_ID, key.traceId().bytes())
        .varint(TIME, timeMillis)
        .varint(COVERED_INTAKE, coveredIntake)
        .varint(INTAKE_END, intakeEnd)
        .varint(KIND, kind.ordinal())
        .varint(SPANS, spans)
        .text(SESSION_ID, summary.sessionId())
        .text(TURN_ID, summary.turnId())
        .text(OUTCOME, summary.outcome().label())
        .varint(START, summary.startNanos())
        .varint(END, summary.endNanos())
        .text(AGENT_ID, summary.agentId())
        .text(AGENT_NAME, summary.agentName())
        .text(MODEL, summary.model())
        .text(ERROR, summary.error())
        .varint(ALL_SPANS, summary.counts().spans())
        .varint(AGENTS, summary.counts().agents())
        .varint(GENERATIONS, summary.counts().generations())
        .varint(TOOLS, summary.counts().tools());
    FactsCodec.writeUsage(out, USAGE, summary.usage());
    return out.bytes(FACTS, facts.frame()).bytes(BODY, body.frame()).slice().buffer();
  }

  public static Revision decode(byte[] bytes) {
    var in = new Fields(Slice.of(bytes), TOOLS);
    var summary =
        new Summary(
            in.text(SESSION_ID),
            in.text(TURN_ID),
            Outcome.ofLabel(in.text(OUTCOME)),
            in.number(START),
            in.number(END),
            FactsCodec.readUsage(in.bytes(USAGE)),
            in.text(AGENT_ID),
            in.textOrNull(AGENT_NAME),
            in.textOrNull(MODEL),
            in.textOrNull(ERROR),
            new Summary.Counts(
                in.number(ALL_SPANS), in.number(AGENTS), in.number(GENERATIONS), in.number(TOOLS)));
    return new Revision(
        new TurnKey(in.text(PROJECT), TraceId.of(in.bytes(TRACE_ID))),
        in.number(TIME),
        in.number(COVERED_INTAKE),
        in.number(INTAKE_END),
        Kind.values()[(int) in.number(KIND)],
        summary,
        (int) in.number(SPANS),
        new Compressed(in.bytes(FACTS)),
        new Compressed(in.bytes(BODY)));
  }
}
