package dev.turngate.dialect;

/** The spans that the gateway makes from a coding agent's logs. They have GenAI attributes. */
public final class MadeFromLogs implements Dialect {
  public static final String SCOPE = "turngate.logs";

  /** The name of the span that holds what an agent answered. */
  public static final String ANSWER = "answer";

  MadeFromLogs() {}

  @Override
  public void read(Reading span) {
    if (!span.span().scopeName().equals(SCOPE)) {
      return;
    }
    if (GenAi.type(span) == SpanType.AGENT) {
      span.coverage(Coverage.OPEN_ENDED);
    } else if (span.name().equals(ANSWER)) {
      span.set(Fact.ACTIVITY, Fact.ANSWER);
    }
  }
}
