package dev.turngate.dialect;

import dev.turngate.otlp.SpanView;
import java.util.List;

/** Reads spans with every dialect, and with the user's own conventions around them. */
public final class Dialects {
  /** Frameworks' own marks, then instrumentations that wrap any framework, then the standards. */
  private static final List<Dialect> IN_ORDER =
      List.of(
          new Enriched(),
          new Logfire(),
          new HostedAgents(),
          new OpenAiAgents(),
          new VercelAi(),
          new Strands(),
          new GoogleAdk(),
          new PydanticAi(),
          new Mastra(),
          new SpringAi(),
          new ClaudeCode(),
          new Codex(),
          new LiveKit(),
          new CrewAi(),
          new Smolagents(),
          new LlamaIndex(),
          new OpenInference(),
          new OpenLlmetry(),
          new LangSmith(),
          new Langfuse(),
          new Mlflow(),
          new LiteLlm(),
          new Mcp(),
          new GenAi(),
          new OpenTelemetry(),
          new LangChain());

  /** Every place where a known dialect puts content: what to show, and what to hide. */
  public static final List<Place> CONTENT =
      IN_ORDER.stream().flatMap(dialect -> dialect.content().stream()).toList();

  private final UserRules rules;

  public Dialects(Conventions conventions) {
    rules = new UserRules(conventions);
  }

  public Facts read(SpanView span) {
    Reading reading = rules.begin(span);
    for (Dialect dialect : IN_ORDER) {
      dialect.read(reading);
    }
    rules.finish(reading);
    return reading.facts();
  }
}
