package dev.turngate.load;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import java.util.SplittableRandom;

/**
 * Makes a coding agent's sessions of 5 turns and 250 model calls. Each call repeats 30 KB of
 * instructions and a history that grows by 3 KB, so a session is about 110 MB, of which 0.8 MB is
 * new.
 */
public final class LongSessions implements Workload {
  public static final int TURNS = 5;
  public static final int CALLS_PER_TURN = 50;
  private static final int INSTRUCTION_CHARS = 30_000;
  private static final int RESULT_CHARS = 3000;

  private final SplittableRandom random;
  private final StringBuilder history = new StringBuilder();
  private String instructions = "";
  private String session = "";
  private TraceId traceId = TraceId.INVALID;
  private long rootId;
  private long startNanos;
  private int calls;
  private int spans = 2;

  public LongSessions(SplittableRandom random) {
    this.random = random;
  }

  @Override
  public int spansPerRequest() {
    return spans;
  }

  @Override
  public boolean isBetweenTurns() {
    return calls % CALLS_PER_TURN == 0;
  }

  /** A request is one step, however long the JVM has run. */
  @Override
  public void beSmall(boolean small) {}

  /** Returns a model call and its tool call, and at the end of a turn the agent too. */
  @Override
  public Slice next() {
    if (calls % (TURNS * CALLS_PER_TURN) == 0) {
      session = "sess_" + Long.toHexString(random.nextLong());
      instructions =
          "[{\"type\":\"text\",\"content\":\"" + Prose.any(INSTRUCTION_CHARS, random) + "\"}]";
      history.setLength(0);
    }
    if (isBetweenTurns()) {
      traceId = new TraceId(random.nextLong(), random.nextLong());
      rootId = random.nextLong() | 1;
      startNanos = System.currentTimeMillis() * 1_000_000;
      history
          .append(history.isEmpty() ? "" : ",")
          .append(Prose.message("user", Prose.any(100, random)));
    }
    long at = startNanos + calls++ % CALLS_PER_TURN * 1_000_000L;
    String answer = Prose.message("assistant", Prose.any(100, random));
    String result = Prose.any(RESULT_CHARS, random);
    var request = new SpanWriter(instructions.length() + history.length() + 2 * RESULT_CHARS);
    request
        .begin(traceId, random.nextLong() | 1, rootId, at, at + 500_000, "chat", "model-1")
        .with(SpanWriter.MODEL, "model-1")
        .usage((instructions.length() + history.length()) / 4, 25)
        .with(SpanWriter.INSTRUCTIONS, instructions)
        .with(SpanWriter.INPUT, "[" + history + "]")
        .with(SpanWriter.OUTPUT, "[" + answer + "]")
        .end();
    request
        .begin(
            traceId,
            random.nextLong() | 1,
            rootId,
            at + 500_000,
            at + 900_000,
            "execute_tool",
            "read_file")
        .with(SpanWriter.TOOL, "read_file")
        .with(SpanWriter.ARGUMENTS, "{\"path\":\"src/" + calls + ".py\"}")
        .with(SpanWriter.RESULT, result)
        .end();
    history.append(',').append(answer).append(',').append(Prose.message("tool", result));
    spans = isBetweenTurns() ? 3 : 2;
    if (isBetweenTurns()) {
      request
          .begin(traceId, rootId, 0, startNanos, at + 1_000_000, "invoke_agent", "coder")
          .with(SpanWriter.AGENT, "coder")
          .with(SpanWriter.SESSION, session)
          .end();
    }
    return request.finish();
  }
}
