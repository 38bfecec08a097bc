package dev.turngate.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.SpanView;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** DSPy under OpenInference, which calls every module a chain and has no token counts. */
final class Dspy implements Dialect {
  private static final String LIBRARY = "dspy";
  private static final Pattern AGENT =
      Pattern.compile("(ReAct\\w*|CodeAct|ProgramOfThought|RLM)\\.a?forward");
  private static final Key OUTPUT = Key.of("output.value");

  @Override
  public void read(Reading span) {
    if (!OpenInference.isFrom(span, LIBRARY)) {
      return;
    }
    Matcher agent = AGENT.matcher(span.name());
    if (agent.matches()) {
      span.type(SpanType.AGENT);
      span.set(Fact.AGENT_NAME, agent.group(1));
    } else if ("LLM".equals(OpenInference.kind(span))) {
      JsonNode response = Literals.parse(String.valueOf(Json.unquoted(span.text(OUTPUT))));
      span.usage(UsageObjects.standard(response.path("usage")));
      span.set(Fact.RESPONSE_ID, Json.text(response.path("id")));
    }
  }

  static boolean hasScope(SpanView span) {
    return span.scopeName().contains(LIBRARY);
  }
}
