package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;
import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import dev.turngate.otlp.Key;
import java.util.List;

/** MLflow Tracing, which encodes every attribute as JSON. */
final class Mlflow implements Dialect {
  private static final Key TYPE = Key.of("mlflow.spanType");
  private static final Key MODEL = Key.of("mlflow.llm.model");
  private static final Key PROVIDER = Key.of("mlflow.llm.provider");
  private static final Key USAGE = Key.of("mlflow.chat.tokenUsage");
  private static final Key TOOL_CALL_ID = Key.of("tool_call_id");
  private static final Key[] SESSION = Key.all("", "session.id", "mlflow.trace.session");
  private static final Key USER = Key.of("user.id");

  @Override
  public void read(Reading span) {
    String type = Json.unquoted(span.text(TYPE));
    if (type == null) {
      return;
    }
    span.type(
        switch (type) {
          case "LLM", "CHAT_MODEL" -> SpanType.GENERATION;
          case "TOOL" -> SpanType.TOOL;
          // The run of the OpenAI Agents SDK is marked as an agent too, but is only their wrapper.
          case "AGENT" -> span.name().startsWith("AgentRunner.") ? SpanType.OTHER : SpanType.AGENT;
          case "CHAIN" -> LangChain.typeOfChain(span, false);
          default -> SpanType.OTHER;
        });
    for (Key key : SESSION) {
      span.session(Json.unquoted(span.text(key)));
    }
    span.user(Json.unquoted(span.text(USER)));
    span.set(Fact.MODEL, Json.unquoted(span.text(MODEL)));
    span.set(Fact.PROVIDER, Json.unquoted(span.text(PROVIDER)));
    span.set(Fact.TOOL_CALL_ID, Json.unquoted(span.text(TOOL_CALL_ID)));
    span.usage(UsageObjects.standard(span.json(USAGE)));
    span.nameAfterSpan();
    if (span.is(SpanType.AGENT) || span.span().parentId() == 0) {
      span.metadata(span.json(LangChain.METADATA));
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("mlflow.spanInputs"), output("mlflow.spanOutputs"), copy("mlflow.chat.messages"));
  }
}
