package dev.turngate.receive;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentsSdkItemsTest {
  @ParameterizedTest
  @CsvSource({
    "2026-01-01T00:00:01.123456+00:00, 1767225601123456000",
    "2026-01-01T00:00:01.500Z, 1767225601500000000",
    "2026-01-01T00:00Z, 1767225600000000000",
    "2026-01-01T02:00:01+02:00, 1767225601000000000",
    "2026-01-01T00:00:01-00:00, 1767225601000000000",
    "2026-01-01T00:00:01Z[UTC], 1767225601000000000",
    "2026-01-01T00:00:01, 1767225601000000000",
    "2026-02-30T00:00:01Z, 0",
    "2026-01-01, 0",
    "Z, 0",
    "2026-01-01T0Z, 0",
    "+00:00, 0"
  })
  void time_isReadInEveryIsoForm_andIsOtherwiseUnknown(String sent, long nanos) {
    assertThat(AgentsSdkItems.nanos(TextNode.valueOf(sent))).isEqualTo(nanos);
  }
}
