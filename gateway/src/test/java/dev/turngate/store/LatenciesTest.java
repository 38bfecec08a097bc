package dev.turngate.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LatenciesTest {
  @ParameterizedTest
  @ValueSource(ints = {100, 4000, 1_000_000})
  void percentiles_areExactForAFew_andWithinOnePercentForMany(int count) {
    var latencies = new Latencies();
    for (long millis = count; millis > 0; millis--) {
      latencies.add(millis * 1000, 1);
    }
    for (int percent : List.of(50, 95, 99)) {
      double exact = count / 100.0 * percent;
      assertThat(latencies.percentileMillis(percent))
          .isBetween(count > 4096 ? exact * 0.99 : exact, count > 4096 ? exact * 1.01 : exact);
    }
  }
}
