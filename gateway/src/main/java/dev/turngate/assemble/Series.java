package dev.turngate.assemble;

import dev.turngate.otlp.Text;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The meters of one metric, by project and the values of its labels. Senders choose those, so past
 * a limit every new combination is counted under {@code _other}. Any thread may use it.
 */
final class Series<M> {
  private static final int MAX_COMBINATIONS = 200;
  private static final int MAX_VALUE_CHARS = 100;
  private static final String OTHER = "_other";

  private record Values(String project, String first, String second) {}

  private final Map<Values, M> meters = new ConcurrentHashMap<>();
  private final Function<Tags, M> create;
  private final List<String> labels;

  /** {@code labels} are up to two names. */
  Series(Function<Tags, M> create, String... labels) {
    this.create = create;
    this.labels = List.of(labels);
  }

  M of(String project, String first, String second) {
    var values =
        new Values(project, Text.head(first, MAX_VALUE_CHARS), Text.head(second, MAX_VALUE_CHARS));
    M known = meters.get(values);
    return known != null
        ? known
        : meters.computeIfAbsent(
            meters.size() < MAX_COMBINATIONS ? values : new Values(project, OTHER, OTHER),
            this::create);
  }

  private M create(Values values) {
    Tags tags = Tags.of("project", values.project());
    tags = labels.isEmpty() ? tags : tags.and(labels.get(0), values.first());
    return create.apply(labels.size() > 1 ? tags.and(labels.get(1), values.second()) : tags);
  }
}
