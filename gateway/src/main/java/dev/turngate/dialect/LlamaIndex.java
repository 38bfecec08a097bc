package dev.turngate.dialect;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** LlamaIndex under OpenInference, which makes a span of every method call. */
final class LlamaIndex implements Dialect {
  private static final Pattern RUN = Pattern.compile("(\\w*Agent|AgentWorkflow)\\.run");
  private static final Pattern CALL = Pattern.compile(".*\\.a?(stream_)?(chat|complete)");

  @Override
  public void read(Reading span) {
    if (!OpenInference.isFrom(span, "llama_index")) {
      return;
    }
    Matcher run = RUN.matcher(span.name());
    String kind = OpenInference.kind(span);
    if (run.matches()) {
      span.type(SpanType.AGENT);
      span.set(Fact.AGENT_NAME, run.group(1));
    } else if ("AGENT".equals(kind)) {
      span.type(SpanType.OTHER); // A step of the run.
    } else if ("LLM".equals(kind)
        && !CALL.matcher(span.name()).matches()
        && !OpenInference.USAGE.read(span).isKnown()) {
      span.type(SpanType.OTHER); // It prepares a call, or wraps one.
    }
  }
}
