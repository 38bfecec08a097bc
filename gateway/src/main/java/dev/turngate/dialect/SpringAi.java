package dev.turngate.dialect;

import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import dev.turngate.otlp.Key;
import java.util.List;

/** Spring AI. Its chat client runs the tool loop, so that is the agent, though it has no name. */
final class SpringAi implements Dialect {
  private static final Key KIND = Key.of("spring.ai.kind");
  private static final Key CONVERSATION = Key.of("spring.ai.chat.client.conversation.id");
  private static final Key TOOL_NAME = Key.of("spring.ai.tool.definition.name");
  private static final Key TOOL_CALL_ID = Key.of("spring.ai.tool.call.id");

  @Override
  public void read(Reading span) {
    String kind = span.text(KIND);
    if ("chat_client".equals(kind)) {
      span.type(SpanType.AGENT);
      String conversation = span.text(CONVERSATION);
      span.session("default".equals(conversation) ? null : conversation);
    } else if ("tool_call".equals(kind)) {
      span.type(SpanType.TOOL);
      span.read(Fact.TOOL_NAME, TOOL_NAME);
      span.read(Fact.TOOL_CALL_ID, TOOL_CALL_ID);
    }
  }

  @Override
  public List<Place> content() {
    return List.of(input("spring.ai.tool.call.arguments"), output("spring.ai.tool.call.result"));
  }
}
