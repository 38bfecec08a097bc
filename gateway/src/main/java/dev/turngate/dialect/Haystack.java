package dev.turngate.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Haystack, under its own tracer and under OpenInference. Its usage is in a call's output. */
final class Haystack implements Dialect {
  private static final String STEP = "haystack.agent.step.";
  private static final String COMPONENT = "haystack.component.";
  private static final Key CLASS = Key.of(COMPONENT + "type");
  private static final Key NAME = Key.of(COMPONENT + "name");
  private static final Key TOOL_NAME = Key.of("haystack.tool.name");
  private static final Pattern RUN_SUFFIX = Pattern.compile("\\.run(_async)?$");
  private static final Key[] OUTPUT =
      Key.all("", STEP + "llm.output", COMPONENT + "output", "output.value");

  /** A result's origin is the call, in JSON or in a Python repr. */
  private static final Pattern CALLED =
      Pattern.compile("origin(?:\": ?\\{\"|=ToolCall\\()tool_name\\W{1,6}([\\w.-]{1,128})");

  @Override
  public void read(Reading span) {
    if (OpenInference.isFrom(span, "haystack")) {
      if ("CHAIN".equals(OpenInference.kind(span))) {
        readComponent(span, RUN_SUFFIX.matcher(span.name()).replaceFirst(""));
      }
    } else if (span.name().startsWith("haystack.")) {
      switch (span.name()) {
        case "haystack.agent.run" -> span.type(SpanType.AGENT);
        case STEP + "llm" -> readModelCall(span);
        case STEP + "tool" -> readTool(span);
        case COMPONENT + "run" -> readComponent(span, String.valueOf(span.text(CLASS)));
        default -> {}
      }
    }
  }

  private static void readComponent(Reading span, String className) {
    if (className.endsWith("Generator")) {
      readModelCall(span);
    } else if (className.equals("ToolInvoker")) {
      readTool(span);
    } else if (className.equals("Agent") && !span.attributes().has(NAME)) {
      span.type(SpanType.AGENT); // The own tracer has a span for the run, below the component's.
      span.set(Fact.AGENT_NAME, className);
    } else if (className.endsWith("Retriever") || className.endsWith("Embedder")) {
      span.set(Fact.ACTIVITY, className.endsWith("Retriever") ? Fact.RETRIEVAL : Fact.EMBEDDING);
    }
  }

  private static void readModelCall(Reading span) {
    span.type(SpanType.GENERATION);
    for (Key key : OUTPUT) {
      JsonNode output = Json.members(span.utf8(key), "replies", "meta");
      for (String place : List.of("/replies/0/meta", "/replies/0/_meta", "/meta/0")) {
        span.set(Fact.MODEL, Json.text(output.at(place).path("model")));
        span.usage(UsageObjects.standard(output.at(place).path("usage")));
      }
    }
  }

  private static void readTool(Reading span) {
    span.type(SpanType.TOOL);
    span.read(Fact.TOOL_NAME, TOOL_NAME);
    for (Key key : OUTPUT) {
      Matcher called = CALLED.matcher(span.utf8(key).text());
      span.set(Fact.TOOL_NAME, called.find() ? called.group(1) : null);
    }
  }

  @Override
  public List<Place> content() {
    return Stream.of(STEP + "llm.", STEP + "tool.", "haystack.agent.", COMPONENT)
        .flatMap(
            prefix ->
                Stream.of(
                    Place.input(prefix + "input"),
                    Place.output(prefix + "output"),
                    Place.copy("haystack.pipeline.input_data"),
                    Place.copy("haystack.pipeline.output_data")))
        .toList();
  }
}
