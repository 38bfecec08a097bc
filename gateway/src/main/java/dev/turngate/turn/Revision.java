package dev.turngate.turn;

import dev.turngate.otlp.Fields;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Signal;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * The summary of a whole turn, and some of its spans that are new.
 *
 * @param sinceMillis when the first of the spans released with it arrived
 * @param count 0 when all were repeats, or when only the trace's own facts are new
 * @param resolved the same facts as the whole turn shows them, if some exporter normalizes
 * @param sources spans outside the body that its enrichment was read from, if some route masks
 * @param body an export request with the enriched spans
 */
public record Revision(
    TurnKey key,
    long timeMillis,
    long coveredIntake,
    long intakeEnd,
    long sinceMillis,
    Kind kind,
    Map<String, Integer> takers,
    Summary summary,
    int count,
    Compressed facts,
    Compressed resolved,
    Sources sources,
    Compressed body)
    implements Parcel {

  /** Stored by position: add new kinds at the end. */
  public enum Kind {
    /** New spans of a turn that has closed. */
    CLOSED,
    /** New spans of a turn that is too large or too old to wait for. */
    PART,
    /** Spans that were handed on before. Only the store takes them: providers would count both. */
    AMENDED,
    /** A preview of a turn that is open, for the store alone. Its spans come again. */
    OPEN,
    /** Earlier spans of a turn, for exporters whose route matches only now. */
    RESENT;

    /** Whether its takers get these spans for the first time, and for good. */
    public boolean isNews() {
      return this == CLOSED || this == PART || this == RESENT;
    }
  }

  /**
   * Spans that no exporter gets, with their facts. They show whether a route's privacy hides a
   * derived value.
   */
  public record Sources(Compressed facts, Compressed body) {
    public static final Sources NONE = new Sources(Compressed.EMPTY, Compressed.EMPTY);
  }

  private static final int KIND = 9;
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
  private static final int METADATA = 24;
  private static final int FACTS = 25;
  private static final int ERRORS = 26;
  private static final int SINCE = 27;
  private static final int RESOLVED = 28;
  private static final int LOOPS = 29;
  private static final int COST = 31;
  private static final int PARTIAL_COST = 32;
  private static final int SOURCE_FACTS = 33;
  private static final int SOURCE_SPANS = 34;

  @Override
  public Signal signal() {
    return Signal.TRACES;
  }

  /** Returns the revision as one exporter gets it, without what only the gateway may see. */
  public Revision forExporter(
      String exporter, Summary newSummary, Compressed newFacts, Compressed newBody) {
    return new Revision(
        key,
        timeMillis,
        coveredIntake,
        intakeEnd,
        sinceMillis,
        kind,
        takers.containsKey(exporter) ? Map.of(exporter, 0) : Map.of(),
        newSummary,
        count,
        newFacts,
        Compressed.EMPTY,
        Sources.NONE,
        newBody);
  }

  /** Whether it only says what intake is covered. */
  public boolean isEmpty() {
    return count == 0 && facts.plainBytes() == 0;
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public ByteBuffer encode() {
    ProtoWriter out = ParcelFields.begin(this, facts.frame().length() + 300);
    out.varint(KIND, kind.ordinal())
        .bytes(METADATA, FactsCodec.writeMetadata(summary.metadata()))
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
        .varint(TOOLS, summary.counts().tools())
        .varint(ERRORS, summary.counts().errors())
        .varint(LOOPS, summary.counts().loops())
        .varint(COST, summary.cost().nanos())
        .flag(PARTIAL_COST, summary.cost().partial())
        .varint(SINCE, sinceMillis);
    FactsCodec.writeUsage(out, USAGE, summary.usage());
    if (!sources.equals(Sources.NONE)) {
      out.bytes(SOURCE_FACTS, sources.facts().frame()).bytes(SOURCE_SPANS, sources.body().frame());
    }
    return out.bytes(RESOLVED, resolved.frame()).bytes(FACTS, facts.frame()).slice().buffer();
  }

  static Revision decode(Fields in) {
    var summary =
        new Summary(
            in.text(SESSION_ID),
            in.text(TURN_ID),
            Outcome.ofLabel(in.text(OUTCOME)),
            in.number(START),
            in.number(END),
            FactsCodec.readUsage(in.bytes(USAGE)),
            new Cost(in.number(COST), in.number(PARTIAL_COST) != 0),
            in.text(AGENT_ID),
            in.textOrNull(AGENT_NAME),
            in.textOrNull(MODEL),
            in.textOrNull(ERROR),
            new Summary.Counts(
                in.number(ALL_SPANS),
                in.number(AGENTS),
                in.number(GENERATIONS),
                in.number(TOOLS),
                in.number(ERRORS),
                in.number(LOOPS)),
            FactsCodec.readMetadata(in.bytes(METADATA)));
    return new Revision(
        ParcelFields.key(in),
        in.number(ParcelFields.TIME),
        in.number(ParcelFields.COVERED_INTAKE),
        in.number(ParcelFields.INTAKE_END),
        in.number(SINCE),
        Kind.values()[(int) in.number(KIND)],
        ParcelFields.takers(in),
        summary,
        (int) in.number(ParcelFields.COUNT),
        new Compressed(in.bytes(FACTS)),
        new Compressed(in.bytes(RESOLVED)),
        in.has(SOURCE_FACTS)
            ? new Sources(
                new Compressed(in.bytes(SOURCE_FACTS)), new Compressed(in.bytes(SOURCE_SPANS)))
            : Sources.NONE,
        new Compressed(in.bytes(ParcelFields.BODY)));
  }
}
