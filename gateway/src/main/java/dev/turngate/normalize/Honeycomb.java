package dev.turngate.normalize;

import dev.turngate.dialect.Enriched;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.route.Subject;

/**
 * Honeycomb. Its Agent Timeline puts each span in the lane of the agent that the span itself names.
 */
final class Honeycomb extends Provider {
  private static final Key AGENT_ID = Key.of("turngate.agent.id");

  Honeycomb() {
    super(Places.NONE, Places.NONE);
  }

  @Override
  public boolean readsZstd() {
    return true;
  }

  @Override
  void add(Subject subject) {
    Attributes sent = subject.span().sent();
    String agent = sent.text(sent.has(Enriched.AGENT_NAME) ? Enriched.AGENT_NAME : AGENT_ID);
    if (agent != null) {
      subject.span().set(Normalizer.AGENT_NAME, agent);
    }
  }
}
