package dev.turngate.dialect;

import java.util.List;

/** smolagents under OpenInference. */
final class Smolagents implements Dialect {
  private static final String RUN = ".run";

  @Override
  public void read(Reading span) {
    if (OpenInference.isFrom(span, "smolagents") && span.name().endsWith(RUN)) {
      span.set(Fact.AGENT_NAME, span.name().substring(0, span.name().length() - RUN.length()));
    }
  }

  @Override
  public List<Place> content() {
    return List.of(Place.copy("smolagents.task"));
  }
}
