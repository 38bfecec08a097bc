package dev.turngate.dialect;

import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;

/** What any span can say, whoever wrote it: its session, and that it failed. */
final class OpenTelemetry implements Dialect {
  private static final Key[] SESSION =
      Key.all(
          "",
          "gen_ai.conversation.id",
          "session.id",
          "gcp.vertex.agent.session_id",
          "ai.telemetry.metadata.sessionId",
          "ai.settings.context.sessionId");
  private static final Key ERROR_TYPE = Key.of("error.type");
  private static final Key EXCEPTION = Key.of("exception");
  private static final Key EXCEPTION_MESSAGE = Key.of("exception.message");

  @Override
  public void read(Reading span) {
    for (Key key : SESSION) {
      String id = span.text(key);
      // Some SDKs put the previous response's id here, which changes with every call.
      if (id != null && !id.startsWith("resp_")) {
        span.set(Fact.SESSION_ID, id);
        break;
      }
    }
    if (span.span().hasErrorStatus() || span.text(ERROR_TYPE) != null) {
      span.fail(span.span().statusMessage());
      Attributes exception = span.span().event(EXCEPTION);
      span.set(Fact.ERROR, exception == null ? null : exception.text(EXCEPTION_MESSAGE));
      span.read(Fact.ERROR, ERROR_TYPE);
    }
  }
}
