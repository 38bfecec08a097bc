package dev.turngate.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * LangChain and LangGraph, under any instrumentation. None marks their agents reliably, but all
 * pass on a run's metadata, each in a place of its own.
 */
final class LangChain implements Dialect {
  /** Where OpenInference and MLflow put it, as JSON. */
  static final Key METADATA = Key.of("metadata");

  private static final Key[] RESULT =
      Key.all("", "output.value", "gen_ai.completion", "mlflow.spanOutputs");
  private static final Entry AGENT = new Entry("lc_agent_name");
  private static final Entry NODE = new Entry("langgraph_node");
  private static final Entry NAMESPACE = new Entry("langgraph_checkpoint_ns");
  private static final Entry PROVIDER = new Entry("ls_provider");
  private static final Entry THREAD = new Entry("thread_id");

  @Override
  public void read(Reading span) {
    String namespace = NAMESPACE.in(span);
    if (namespace != null) {
      // It lists the nodes that the span is inside. All but the last name its graph's run.
      span.set(Fact.RUN, "|" + namespace.substring(0, namespace.lastIndexOf('|') + 1));
    }
    span.session(THREAD.in(span));
    if (span.is(SpanType.GENERATION)) {
      String provider = PROVIDER.in(span);
      span.set(Fact.PROVIDER, provider);
      if (provider != null) {
        readResult(span);
      }
    }
  }

  /** Returns false if the span is certainly none of LangChain's model calls. */
  static boolean mayNameProvider(SpanView span) {
    return Iterables.any(Arrays.asList(PROVIDER.flattened), span.attributes()::has)
        || String.valueOf(span.attributes().text(METADATA)).contains(PROVIDER.name);
  }

  /** The whole result has the response's id and details of its usage, which no attribute has. */
  private static void readResult(Reading span) {
    for (Key key : RESULT) {
      Slice result = span.utf8(key);
      JsonNode usage = Json.embedded(result, "usage_metadata");
      if (UsageObjects.isFromCache(usage)) {
        span.answeredFromCache();
      } else if (usage.isObject()) {
        span.usage(UsageObjects.standard(usage));
        span.set(
            Fact.RESPONSE_ID, Json.text(Json.embedded(result, "response_metadata").path("id")));
      }
    }
  }

  /**
   * The type of a run that is neither a model nor a tool. A graph with no agent's name is found
   * later, as the parent of its nodes.
   *
   * @param calledAgent instrumentations say so of any run with "agent" in its name
   */
  static SpanType typeOfChain(Reading span, boolean calledAgent) {
    String name = span.name();
    span.set(Fact.AGENT_NAME, name);
    boolean piece = NODE.in(span) != null || name.startsWith("Runnable") || name.endsWith("Parser");
    return name.equals(AGENT.in(span)) || name.equals("AgentExecutor") || (calledAgent && !piece)
        ? SpanType.AGENT
        : SpanType.OTHER;
  }

  /** One entry of the metadata. */
  private static final class Entry {
    private final String name;
    private final Key[] flattened;

    Entry(String name) {
      this.name = name;
      this.flattened =
          Key.all(
              "",
              LangSmith.METADATA + name,
              Langfuse.METADATA + name,
              Langfuse.TRACE_METADATA + name,
              OpenLlmetry.PROPERTIES + name);
    }

    @Nullable String in(Reading span) {
      for (Key key : flattened) {
        String value = span.text(key);
        if (value != null) {
          return Json.unquoted(value);
        }
      }
      return Json.text(span.json(METADATA).path(name));
    }
  }
}
