package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;

import dev.turngate.otlp.Key;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** CrewAI under OpenInference, which names a span after the method that it wraps. */
final class CrewAi implements Dialect {
  private static final Pattern TASK = Pattern.compile("([^.]+)\\.(.*\\.)?_?execute(_core)?");
  private static final Key ROLE = Key.of("graph.node.id");

  @Override
  public void read(Reading span) {
    if (OpenInference.isFrom(span, "crewai") && "AGENT".equals(OpenInference.kind(span))) {
      span.read(Fact.AGENT_NAME, ROLE);
      Matcher task = TASK.matcher(span.name());
      span.set(Fact.AGENT_NAME, task.matches() ? task.group(1) : null);
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        copy("crew_inputs"),
        copy("crew_tasks"),
        copy("crew_agents"),
        copy("task_description"),
        copy("tool.task_name"));
  }
}
