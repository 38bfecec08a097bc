package dev.turngate.dialect;

import java.util.regex.Pattern;

/** LangChain4j on Quarkus, which says in a span's name what it is. An AI service is the agent. */
final class LangChain4j implements Dialect {
  private static final String SERVICE = "langchain4j.aiservices.";
  private static final String TOOL = "langchain4j.tools.";
  private static final Pattern METHOD_SUFFIX = Pattern.compile("\\.[^.]*$");

  @Override
  public void read(Reading span) {
    String name = span.name();
    if (name.startsWith(SERVICE)) {
      span.type(SpanType.AGENT);
      span.set(
          Fact.AGENT_NAME,
          METHOD_SUFFIX.matcher(name.substring(SERVICE.length())).replaceFirst(""));
    } else if (name.startsWith(TOOL)) {
      span.type(SpanType.TOOL);
      span.set(Fact.TOOL_NAME, name.substring(TOOL.length()));
    } else if (name.startsWith("completion ") && span.attributes().has(GenAi.REQUEST_MODEL)) {
      span.type(SpanType.GENERATION);
    }
  }
}
