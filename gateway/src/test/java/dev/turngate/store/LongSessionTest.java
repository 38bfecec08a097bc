package dev.turngate.store;

import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Assembly;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.ProgressHandler;

/**
 * Counts the steps of SQLite's virtual machine, which unlike time do not depend on the computer.
 */
class LongSessionTest {
  @TempDir Path folder;

  private record Work(long nextTurn, long deletion) {}

  @Test
  void workForATurn_doesNotGrowWithItsSession() throws Exception {
    Work small = measure(200);
    Work large = measure(2000);
    assertThat(large.nextTurn()).isLessThan(small.nextTurn() * 2);
    assertThat(large.deletion()).isLessThan(small.deletion() * 10 * 13 / 10);
  }

  private Work measure(int turns) throws Exception {
    Path own = Files.createDirectory(folder.resolve("of-" + turns));
    try (var assembly = new Assembly(own, Assembly.DEFAULTS, true);
        var store = new SessionStore(own.resolve("sessions.db"), null, assembly.clock)) {
      CompletableFuture.allOf(
              IntStream.rangeClosed(1, turns)
                  .mapToObj(
                      trace ->
                          assembly.appendLater(
                              List.of(
                                  chat(1, 0)
                                      .trace(trace)
                                      .during(trace, trace + 1)
                                      .session("s")
                                      .with("user.id", "u"))))
                  .toArray(CompletableFuture[]::new))
          .join();
      store.write(List.copyOf(assembly.after(Assembly.GRACE)));
      var steps = new AtomicLong();
      store.engine.write(
          database -> {
            database.forEach(
                "SELECT 1",
                row ->
                    ProgressHandler.setHandler(
                        row.getStatement().getConnection(),
                        10,
                        new ProgressHandler() {
                          @Override
                          protected int progress() {
                            steps.addAndGet(10);
                            return 0;
                          }
                        }));
            return true;
          });
      // The turn is previewed, and then its root moves its start back.
      assembly.append(chat(2, 1).trace(9999).during(9001, 9002).session("s").with("user.id", "u"));
      store.write(List.copyOf(assembly.after(Duration.ofSeconds(1))));
      assembly.append(agent(1, 0, "a").trace(9999).during(9000, 9003).session("s"));
      store.write(List.copyOf(assembly.after(Assembly.GRACE)));
      long nextTurn = steps.getAndSet(0);
      store.delete("default", "s");
      return new Work(nextTurn, steps.get());
    }
  }

  @Test
  void sessionsMetadata_goesBackToAnEarlierTurns_whenATurnMovesAway() throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(
          agent(1, 0, "a").during(0, 1).session("s").with("user.id", "ann"),
          chat(2, 1).trace(2).during(5, 6).session("s").with("user.id", "bob"));
      assertThat(gateway.client().json(session("s")).at("/metadata/user.id").asText())
          .isEqualTo("bob");
      gateway.store(agent(1, 0, "a").trace(2).during(4, 7).session("other"));
      JsonNode session = gateway.client().json(session("s"));
      assertThat(session.at("/metadata/user.id").asText()).isEqualTo("ann");
      assertThat(session.at("/turngate/duration_ms").asLong()).isEqualTo(1000);
    }
  }
}
