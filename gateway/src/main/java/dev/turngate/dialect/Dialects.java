package dev.turngate.dialect;

import dev.turngate.otlp.SpanView;
import java.util.List;

/** Every dialect, from the most particular to the most general. */
public final class Dialects {
  private final List<Dialect> inOrder =
      List.of(
          new Enriched(),
          new HostedAgents(),
          new VercelAi(),
          new Strands(),
          new GoogleAdk(),
          new Mcp(),
          new GenAi(),
          new OpenTelemetry());

  public Facts read(SpanView span) {
    var reading = new Reading(span);
    for (Dialect dialect : inOrder) {
      dialect.read(reading);
    }
    return reading.facts();
  }
}
