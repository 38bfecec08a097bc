package dev.turngate.turn;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Enriched;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ClockSkewTest {
  private static final long DAY = 86_400;

  private static TestSpan divided(TestSpan span, long startBy, long endBy) {
    span.proto()
        .setStartTimeUnixNano(span.proto().getStartTimeUnixNano() / startBy)
        .setEndTimeUnixNano(span.proto().getEndTimeUnixNano() / endBy);
    return span;
  }

  static List<UnaryOperator<TestSpan>> wrongClocks() {
    return List.of(
        span -> divided(span, 1_000_000, 1_000_000),
        span -> divided(span, 1000, 1000),
        span -> divided(span, 1_000_000_000, 1_000_000_000),
        span -> divided(span, 1_000_000, 1),
        span -> divided(span, 1_000_000_000, 1),
        span -> span.during(400 * DAY, 400 * DAY + 2),
        span -> span.during(-30 * DAY, -30 * DAY + 2),
        span -> span.during(1, 365 * DAY));
  }

  @ParameterizedTest
  @MethodSource("wrongClocks")
  void oneWrongSpan_doesNotStretchItsTurn(UnaryOperator<TestSpan> wrong) {
    for (int faulty = 0; faulty < 3; faulty++) {
      var spans =
          new ArrayList<>(
              List.of(
                  agent(1, 0, "a").during(0, 10),
                  chat(2, 1).during(0, 3),
                  chat(3, 1).during(7, 10)));
      spans.set(faulty, wrong.apply(spans.get(faulty)));
      Summary turn = Enriched.of(spans).summary();
      assertThat(List.of(turn.startNanos(), turn.endNanos()))
          .containsExactly(
              TestSpan.EPOCH_SECONDS * 1_000_000_000,
              (TestSpan.EPOCH_SECONDS + 10) * 1_000_000_000);
    }
  }

  @Test
  void turnThatReallyWaitsForWeeks_keepsItsDuration() {
    Summary turn =
        Enriched.of(
                agent(1, 0, "a").during(0, 20 * DAY),
                chat(2, 1).during(0, 1),
                chat(3, 1).during(20 * DAY - 1, 20 * DAY))
            .summary();
    assertThat(Duration.ofNanos(turn.endNanos() - turn.startNanos()))
        .isEqualTo(Duration.ofDays(20));
  }

  @Test
  void wrongClocks_spoilNeitherTheHistogramsNorTheOverview(@TempDir Path folder)
      throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.clock.advance(
          Duration.ofSeconds(TestSpan.EPOCH_SECONDS - gateway.clock.instant().getEpochSecond()));
      gateway.store(
          agent(1, 0, "a").during(0, 10),
          divided(chat(2, 1).during(1, 3), 1_000_000, 1),
          agent(1, 0, "future").trace(2).during(3650 * DAY, 3650 * DAY + 1));
      assertThat(
              gateway
                  .client()
                  .metric("agent_turn_duration_seconds_sum{agent=\"a\",project=\"default\"}"))
          .isEqualTo(10);
      assertThat(
              gateway
                  .client()
                  .metric(
                      "agent_generation_duration_seconds_sum{model=\"unknown\",project=\"default\"}"))
          .isEqualTo(2);
      assertThat(gateway.client().json("/v1/dashboard/overview").findValuesAsText("name"))
          .containsExactly("a");
    }
  }
}
