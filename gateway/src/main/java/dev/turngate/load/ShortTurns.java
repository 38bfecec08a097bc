package dev.turngate.load;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import java.util.SplittableRandom;
import java.util.StringJoiner;

/**
 * Makes turns of 24 spans. Each request holds a third of each of several turns, children first, so
 * a turn is spread over three. Ids are fresh and text is varied.
 */
public final class ShortTurns implements Workload {

  public static final int REQUESTS_PER_TURN = 3;

  /**
   * These are a turn's spans in the order that they end. A, B and R are agents; g and t are a
   * generation and a tool.
   */
  private static final String SHAPE = "gtgAgttgtgBgttgtgtgtgtgR";

  /** A request has this many spans of each turn. */
  static final int SPANS_PER_PIECE = SHAPE.length() / REQUESTS_PER_TURN;

  /** Makes requests of 512 spans, as SDKs do by default. */
  public static final int USUAL_TURNS = 64;

  private static final int MESSAGE_CHARS = 780;

  private record Turn(TraceId traceId, long firstSpanId, long startNanos, int textAt) {}

  private final Kind kind;
  private final SplittableRandom random = new SplittableRandom();
  private final Turn[] turns;
  private int count;
  private int third;
  private int lastBytes;

  public ShortTurns(Kind kind, int turnsAtOnce) {
    this.kind = kind;
    turns = new Turn[turnsAtOnce];
    count = turnsAtOnce;
  }

  @Override
  public int spansPerRequest() {
    return count * SPANS_PER_PIECE;
  }

  @Override
  public boolean isBetweenTurns() {
    return third == 0;
  }

  /** A small request has a sixteenth of the turns. */
  @Override
  public void beSmall(boolean small) {
    count = small ? Math.max(1, turns.length / 16) : turns.length;
  }

  @Override
  public Slice next() {
    var out = new SpanWriter(lastBytes);
    for (int index = third * SPANS_PER_PIECE; index < (third + 1) * SPANS_PER_PIECE; index++) {
      for (int i = 0; i < count; i++) {
        turns[i] = index == 0 ? newTurn() : turns[i];
        span(out, turns[i], index);
      }
    }
    third = (third + 1) % REQUESTS_PER_TURN;
    Slice request = out.finish();
    lastBytes = request.length();
    return request;
  }

  private Turn newTurn() {
    return new Turn(
        new TraceId(random.nextLong(), random.nextLong()),
        random.nextLong(),
        System.currentTimeMillis() * 1_000_000,
        random.nextInt(Prose.TEXT.length() - 100_000));
  }

  private void span(SpanWriter out, Turn turn, int index) {
    char role = SHAPE.charAt(index);
    char parent =
        index < SHAPE.indexOf('A') ? 'A' : role != 'A' && index < SHAPE.indexOf('B') ? 'B' : 'R';
    long end = turn.startNanos() + (index + 1) * 100_000_000L + random.nextInt(1_000_000);
    long start = Character.isUpperCase(role) ? turn.startNanos() : end - 90_000_000;
    String operation = role == 'g' ? "chat" : role == 't' ? "execute_tool" : "invoke_agent";
    String subject = role == 'g' ? "model-1" : role == 't' ? "tool_" + index % 5 : "agent_" + role;
    out.begin(
        turn.traceId(),
        spanId(turn, index),
        role == 'R' ? 0 : spanId(turn, SHAPE.indexOf(parent)),
        start,
        end,
        operation,
        subject);
    switch (role) {
      case 'g' -> generation(out.with(SpanWriter.MODEL, subject), turn, index);
      case 't' ->
          out.with(SpanWriter.TOOL, subject)
              .with(SpanWriter.ARGUMENTS, "{\"query\":\"" + text(60) + "\"}")
              .with(SpanWriter.RESULT, text(kind == Kind.LEAN ? 120 : 400));
      default ->
          out.with(SpanWriter.AGENT, subject)
              .with(SpanWriter.INSTRUCTIONS, text(180))
              .with(SpanWriter.SESSION, "sess_" + Long.toHexString(turn.firstSpanId()));
    }
    out.end();
  }

  private void generation(SpanWriter out, Turn turn, int index) {
    out.usage(random.nextLong(100, 20_000), random.nextLong(10, 1000));
    int at = turn.textAt();
    if (kind == Kind.LEAN) {
      out.with(SpanWriter.INPUT, "[" + message("user", at, 30) + "]");
      out.with(SpanWriter.OUTPUT, "[" + message("assistant", at + 30 + index, 20) + "]");
      return;
    }
    var history =
        new StringJoiner(",", "[", "]")
            .add(message("system", at, 1700))
            .add(message("user", at + 1700, 200));
    at += 1900;
    for (int step = 0; step < index; step++, at += MESSAGE_CHARS) {
      history.add(message(step % 2 == 0 ? "assistant" : "tool", at, MESSAGE_CHARS));
    }
    out.with(SpanWriter.INPUT, history.toString());
    out.with(SpanWriter.OUTPUT, "[" + message("assistant", at, MESSAGE_CHARS) + "]");
  }

  private static String message(String role, int from, int chars) {
    return Prose.message(role, Prose.TEXT.substring(from, from + chars));
  }

  private String text(int chars) {
    return Prose.any(chars, random);
  }

  private static long spanId(Turn turn, int index) {
    return (turn.firstSpanId() + index) * 0x9E3779B97F4A7C15L;
  }
}
