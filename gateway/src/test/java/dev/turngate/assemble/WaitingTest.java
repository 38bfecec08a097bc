package dev.turngate.assemble;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Assembly;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a turn waits for longer than its usual deadline. */
class WaitingTest {
  @TempDir Path folder;

  @Test
  void outageOfTheJournal_isNoSilence() throws IOException {
    try (var assembly =
        new Assembly(
            folder,
            new TurnSettings(
                Duration.ofSeconds(6),
                Duration.ofMinutes(10),
                Duration.ofHours(1),
                Duration.ofHours(24),
                64 << 20,
                1000))) {
      assembly.append(chat(2, 1));
      assembly.after(Duration.ZERO);
      assembly.cutOff = true;
      assertThat(assembly.after(Duration.ofMinutes(30))).isEmpty();
      assembly.cutOff = false;
      assertThat(assembly.after(Duration.ofSeconds(30))).isEmpty();
      assembly.append(agent(1, 0, "a"));
      assertThat(assembly.after(Duration.ofSeconds(6)))
          .singleElement()
          .extracting(Revision::count)
          .isEqualTo(2);
    }
  }

  @Test
  void fewLateSpansOfALargeTurn_waitForMore_butNotForEver() throws IOException {
    try (var assembly =
        new Assembly(
            folder,
            new TurnSettings(
                Duration.ofSeconds(6),
                Duration.ofMinutes(10),
                Duration.ofHours(1),
                Duration.ofHours(24),
                64 << 20,
                1000))) {
      assembly.append(
          LongStream.rangeClosed(1, 50_000)
              .mapToObj(id -> id == 1 ? agent(1, 0, "a") : tool(id, 1, "t"))
              .toList());
      assertThat(assembly.after(Duration.ofSeconds(6))).isNotEmpty();
      assembly.append(chat(60_000, 1));
      assertThat(assembly.after(Duration.ofSeconds(9))).isEmpty();
      assertThat(Assembly.forwarded(assembly.after(Duration.ofSeconds(1)))).hasSize(1);
    }
  }
}
