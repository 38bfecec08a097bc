package dev.turngate.assemble;

import dev.turngate.score.Score;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.DoubleAdder;

/** The scores that have arrived, counted before any route. One that replaces another counts too. */
final class ScoreMeters {
  private final Series<Counter> all;
  private final Series<Counter> numeric;
  private final Series<DoubleAdder> totals;

  ScoreMeters(MeterRegistry registry) {
    all =
        new Series<>(
            tags ->
                Counter.builder("turngate.agent.scores")
                    .description("Scores received")
                    .tags(tags)
                    .register(registry),
            "name");
    numeric =
        new Series<>(
            tags ->
                Counter.builder("turngate.agent.numeric.scores")
                    .description("Scores that have a value")
                    .tags(tags)
                    .register(registry),
            "name");
    // A value may be negative, so their sum cannot be a counter.
    totals =
        new Series<>(
            tags -> {
              var total = new DoubleAdder();
              Gauge.builder("turngate.agent.score.values", total::sum)
                  .description("The sum of the scores' values")
                  .tags(tags)
                  .register(registry);
              return total;
            },
            "name");
  }

  void count(String project, Score score) {
    all.of(project, score.name(), "").increment();
    if (score.value() != null) {
      numeric.of(project, score.name(), "").increment();
      totals.of(project, score.name(), "").add(score.value());
    }
  }
}
