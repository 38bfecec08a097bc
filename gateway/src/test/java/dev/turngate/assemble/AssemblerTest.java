package dev.turngate.assemble;

import static dev.turngate.testing.Assembly.GRACE;
import static dev.turngate.testing.Assembly.IDLE;
import static dev.turngate.testing.Assembly.LATE_WINDOW;
import static dev.turngate.testing.Assembly.forwarded;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Assembly;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestSpan;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AssemblerTest {
  private static final Duration MOMENT = Duration.ofMillis(1);

  @TempDir Path folder;
  Assembly assembly;

  @BeforeEach
  void start() throws IOException {
    assembly = new Assembly(folder, Assembly.DEFAULTS);
  }

  private void startWith(TurnSettings settings) throws IOException {
    assembly.close();
    assembly = new Assembly(folder, settings);
  }

  @AfterEach
  void stop() throws IOException {
    assembly.close();
  }

  private List<Long> idsAfter(Duration time) throws IOException {
    return forwarded(assembly.after(time)).stream().map(Seen::id).toList();
  }

  @Test
  void wholeTurn_closesOneGraceAfterItsLastSpan() throws IOException {
    assembly.append(agent(1, 0, "a"));
    assertThat(idsAfter(GRACE.minus(MOMENT))).isEmpty();
    assembly.append(chat(2, 1));
    assertThat(idsAfter(GRACE.minus(MOMENT))).isEmpty();
    assertThat(idsAfter(MOMENT)).containsExactly(1L, 2L);
    assertThat(assembly.count("turns.closed", "reason", "whole")).isEqualTo(1);
  }

  @Test
  void turnWithoutItsTop_waitsForTheIdleTimeout() throws IOException {
    assembly.append(chat(2, 1));
    assertThat(assembly.after(IDLE.minus(MOMENT))).isEmpty();
    assertThat(assembly.after(MOMENT))
        .singleElement()
        .satisfies(turn -> assertThat(turn.summary().outcome()).isEqualTo(Outcome.INCOMPLETE));
    assertThat(assembly.count("turns.closed", "reason", "idle")).isEqualTo(1);
  }

  @Test
  void lateSpan_isEnrichedFromItsTurn_evenAfterARestart() throws IOException {
    assembly.append(agent(1, 0, "lead").session("s"), chat(2, 1).usage(10, 1));
    assembly.after(GRACE);
    assembly.restart();
    assembly.append(chat(3, 1).usage(20, 2));
    List<Revision> revisions = assembly.after(GRACE);

    assertThat(revisions.get(0).summary().usage().total()).isEqualTo(33);
    assertThat(forwarded(revisions))
        .singleElement()
        .satisfies(
            late ->
                assertThat(late.attributes())
                    .containsEntry("turngate.late", true)
                    .containsEntry("turngate.session.id", "s")
                    .containsEntry("turngate.root_agent.id", "lead"));
  }

  @Test
  void repeats_areForwardedOnce_andABetterVersionGoesToTheStoreAlone() throws IOException {
    assembly.append(agent(1, 0, "a"), chat(2, 1));
    assembly.append(chat(2, 1));
    assertThat(idsAfter(GRACE)).containsExactly(1L, 2L);
    assembly.append(agent(1, 0, "a"), chat(2, 1));
    assertThat(assembly.after(GRACE)).isEmpty();

    assembly.append(chat(2, 1).usage(5, 5));
    List<Revision> amended = assembly.after(GRACE);
    assertThat(amended).extracting(Revision::kind).containsExactly(Revision.Kind.AMENDED);
    assertThat(amended.get(0).summary().usage().total()).isEqualTo(10);
    assertThat(assembly.count("spans.duplicate")).isEqualTo(4);
    assertThat(assembly.count("spans.assembled")).isEqualTo(2);
  }

  @Test
  void downtime_doesNotCountAsSilence() throws IOException {
    assembly.append(chat(2, 1));
    assembly.after(GRACE);
    assembly.close();
    assembly.clock.advance(Duration.ofDays(1));
    assembly.start();
    assertThat(assembly.after(GRACE)).isEmpty();
    assembly.append(agent(1, 0, "a"));
    assertThat(idsAfter(GRACE)).containsExactly(2L, 1L);
    assertThat(assembly.count("spans.recovered")).isEqualTo(1);
  }

  @Test
  void backlog_isJudgedByArrivalTime() throws IOException {
    assembly.after(ZERO);
    assembly.append(agent(1, 0, "a"));
    for (long id = 2; id < 12; id++) { // More than the assembler reads in one step.
      assembly.append(chat(id, 1).with("prompt", "x".repeat(1 << 20)));
    }
    assembly.clock.advance(IDLE);
    assertThat(forwarded(assembly.after(ZERO)))
        .hasSize(11)
        .allMatch(span -> span.get("late") == null);
    assertThat(assembly.count("turns.closed", "reason", "whole")).isEqualTo(1);
  }

  @Test
  void replay_skipsTurnsThatClosedBehindAnOpenOne_evenOnceTheyAreForgotten() throws IOException {
    startWith(new TurnSettings(GRACE, IDLE, ZERO, Duration.ofHours(24), 1 << 20, 100));
    assembly.append(chat(9, 8).trace(2).with("large", "x".repeat(5000))); // Not worth copying.
    assembly.append(agent(1, 0, "a"));
    assertThat(idsAfter(GRACE)).containsExactly(1L);
    assembly.after(GRACE);
    assembly.restart();
    assertThat(idsAfter(IDLE)).containsExactly(9L);
  }

  @Test
  void eviction_neitherLosesNorSplitsATurn() throws IOException {
    startWith(new TurnSettings(GRACE, IDLE, LATE_WINDOW, Duration.ofHours(24), 4096, 100));
    for (long id = 4; id > 0; id--) {
      for (long trace = 1; trace <= 30; trace++) {
        assembly.append((id == 1 ? agent(1, 0, "a") : chat(id, 1).usage(1, 1)).trace(trace));
      }
    }
    assertThat(assembly.after(GRACE))
        .hasSize(30)
        .allMatch(turn -> turn.count() == 4 && turn.summary().usage().total() == 6);
    assertThat(assembly.count("turns.read.back")).isGreaterThan(20);
  }

  @Test
  void neverEndingTurn_doesNotHoldTheRestOnDisk_andSurvivesBeingMoved() throws IOException {
    startWith(new TurnSettings(GRACE, IDLE, GRACE, Duration.ofHours(24), 1 << 20, 100));
    for (long round = 2; round < 22; round++) {
      assembly.append(chat(round, 1).usage(1, 1));
      assembly.append(agent(1, 0, "a").trace(round).with("prompt", "x".repeat(100_000)));
      assertThat(assembly.after(GRACE)).hasSize(1);
      if (round % 7 == 0) {
        assembly.restart();
      }
    }
    for (int i = 0; i < 3; i++) {
      assertThat(assembly.after(GRACE)).isEmpty();
    }
    // Less than any one of the other turns.
    assertThat(assembly.intake.end() - assembly.intake.start()).isLessThan(100_000);
    assertThat(assembly.turns.end() - assembly.turns.start()).isZero();

    assembly.restart();
    assembly.append(agent(1, 0, "a"));
    assertThat(assembly.after(GRACE))
        .singleElement()
        .satisfies(turn -> assertThat(turn.summary().usage().total()).isEqualTo(40));
    assembly.restart();
    assertThat(assembly.after(IDLE)).isEmpty();
  }

  @Test
  void slowTurnOnABusyGateway_isCopiedOnlyOnceItKeepsMuchOnDisk() throws IOException {
    assembly.lateBytes = 40 << 20;
    assembly.append(chat(2, 1));
    var cursors = new ArrayList<Long>();
    for (long trace = 2; trace < 6; trace++) {
      assembly.append(agent(1, 0, "a").trace(trace).with("prompt", "x".repeat(3 << 20)));
      assembly.clock.advance(GRACE);
      assertThat(assembly.after(Duration.ZERO)).hasSize(1);
      cursors.add(assembly.intake.cursor(Assembler.CURSOR, 0).offset());
    }
    assertThat(cursors.subList(0, 3)).containsOnly(0L);
    assertThat(cursors.get(3)).isGreaterThan(12 << 20);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100_000})
  void attributeOfAnEarlierEnrichment_isTakenOff_howeverManyComeBeforeIt(int others)
      throws IOException {
    TestSpan span = agent(1, 0, "a");
    for (int i = 0; i < others; i++) {
      span = span.with("a" + i, "");
    }
    assembly.append(span.with("turngate.tool.name", "stale"));
    assertThat(forwarded(assembly.after(GRACE)))
        .singleElement()
        .matches(seen -> seen.get("tool.name") == null);
  }

  @Test
  void turnJournal_isKeptForTheLateWindowAndNoLonger() throws IOException {
    assembly.append(agent(1, 0, "a"));
    assembly.after(GRACE);
    assembly.after(LATE_WINDOW.minusSeconds(1));
    assertThat(assembly.turns.start()).isZero();
    assembly.after(Duration.ofSeconds(1));
    assertThat(assembly.turns.start()).isEqualTo(assembly.turns.end());
  }

  @Test
  void largeTurn_waitsOnDiskForItsTop_andIsEnrichedFromIt() throws IOException {
    for (long id = 2; id < 42; id++) {
      assembly.append(chat(id, 1).usage(1, 1).with("prompt", "x".repeat(1 << 20)));
    }
    assertThat(assembly.after(GRACE)).isEmpty();
    assembly.restart();
    assembly.append(agent(1, 0, "a"));
    List<Revision> revisions = assembly.after(GRACE);
    assertThat(forwarded(revisions))
        .hasSize(41)
        .allMatch(span -> span.get("late") == null && "a".equals(span.get("root_agent.id")));
    assertThat(revisions).allMatch(each -> each.summary().usage().total() == 80);
  }

  @Test
  void largeTurn_isMovedOutOfTheWayOfOthers_andArrivesWhole() throws IOException {
    for (long id = 2; id < 22; id++) {
      assembly.append(chat(id, 1).with("prompt", "x".repeat(1 << 20)));
    }
    for (long trace = 2; trace < 32; trace++) {
      assembly.append(agent(1, 0, "a").trace(trace).with("prompt", "x".repeat(3 << 20)));
    }
    assertThat(assembly.after(GRACE)).hasSize(30);
    for (int i = 0; i < 3; i++) {
      assertThat(assembly.after(GRACE)).isEmpty();
    }
    assertThat(assembly.intake.cursor(Assembler.CURSOR, 0).offset()).isGreaterThan(110 << 20);
    assembly.restart();
    assembly.append(agent(1, 0, "a"));
    assertThat(idsAfter(GRACE)).hasSize(21).doesNotHaveDuplicates();
  }

  @Test
  void turnThatNeverFallsSilent_waitsForItsTop() throws IOException {
    for (long id = 2; id < 32; id++) {
      assembly.append(chat(id, 1));
      assertThat(idsAfter(Duration.ofMinutes(5))).isEmpty();
    }
    assembly.append(agent(1, 0, "a"));
    assertThat(idsAfter(GRACE)).hasSize(31);
  }

  @Test
  void stalledTurn_doesNotHoldTheRestOnDisk_andIsRememberedAcrossRestarts() throws IOException {
    assembly.append(chat(2, 1).usage(100, 50));
    assertThat(idsAfter(IDLE)).containsExactly(2L);
    var random = new Random(1);
    for (long hour = 2; hour < 12; hour++) {
      assembly.append(
          agent(1, 0, "a").trace(hour).with("prompt", new BigInteger(80_000, random).toString(32)));
      assertThat(idsAfter(GRACE)).containsExactly(1L);
      assertThat(assembly.after(LATE_WINDOW)).allMatch(each -> each.release().isCopy());
      assembly.after(GRACE);
      assertThat(assembly.turns.end() - assembly.turns.cursor(Assembler.CURSOR, 0).offset())
          .isLessThan(2000);
      assembly.restart();
    }
    assembly.append(agent(1, 0, "a").usage(100, 50));
    assertThat(assembly.after(GRACE))
        .singleElement()
        .satisfies(
            turn -> {
              assertThat(turn.count()).isEqualTo(1);
              assertThat(turn.summary().figures().get(Figure.SPANS)).isEqualTo(2);
              assertThat(turn.summary().usage().total()).isEqualTo(150);
            });
  }

  @Test
  void stalledTurn_countsAsIncomplete_onceItsPauseIsOver_andIsThenForgotten() throws IOException {
    assembly.append(chat(2, 1));
    assembly.after(IDLE);
    assembly.after(Duration.ofHours(23));
    assembly.restart();
    assembly.after(Duration.ofMinutes(59));
    assertThat(assembly.meters.find("turngate.agent.turns").counter()).isNull();
    assembly.after(Duration.ofMinutes(1));
    assertThat(assembly.count("agent.turns", "agent", "_unknown", "outcome", "incomplete"))
        .isEqualTo(1);
    assembly.restart();
    assembly.after(LATE_WINDOW);
    assembly.after(GRACE);
    assertThat(assembly.meters.find("turngate.agent.turns").counter()).isNull();
    assertThat(assembly.turns.start()).isEqualTo(assembly.turns.end());
  }

  @Test
  void floodOfPlainTraces_closesNoAgentsTurn() throws IOException {
    startWith(new TurnSettings(GRACE, IDLE, LATE_WINDOW, Duration.ofHours(24), 1 << 20, 50));
    assembly.append(chat(2, 1).usage(10, 5));
    assembly.after(GRACE);
    LongStream.range(2, 1000)
        .mapToObj(trace -> assembly.appendLater(List.of(span(3, 9, "query").trace(trace))))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(assembly.after(GRACE)).hasSize(949).noneMatch(each -> each.summary().isAgentWork());
    assembly.append(agent(1, 0, "a"));
    assertThat(idsAfter(GRACE)).containsExactly(2L, 1L);
  }

  @Test
  void projectWithTheMostOpenTurns_givesWayFirst() throws IOException {
    startWith(new TurnSettings(GRACE, IDLE, LATE_WINDOW, Duration.ofHours(24), 1 << 20, 10));
    assembly.append(chat(2, 1));
    assembly.after(GRACE);
    assembly.project = "noisy";
    for (long trace = 1; trace <= 30; trace++) {
      assembly.append(chat(2, 1).trace(trace));
    }
    assertThat(assembly.after(GRACE))
        .filteredOn(each -> each.count() > 0)
        .hasSize(21)
        .allMatch(each -> each.key().project().equals("noisy"));
  }

  @Test
  void tooManyOpenTurns_closeTheQuietest() throws IOException {
    startWith(new TurnSettings(GRACE, IDLE, LATE_WINDOW, Duration.ofHours(24), 1 << 20, 2));
    for (long trace = 1; trace <= 3; trace++) {
      assembly.append(span(trace, 9, "orphan").trace(trace));
    }
    assertThat(idsAfter(ZERO)).containsExactly(1L);
  }

  @Test
  void clockSetBack_stopsNoDeadline() throws IOException {
    assembly.after(Duration.ofHours(-1));
    assembly.append(agent(1, 0, "a"));
    assertThat(idsAfter(GRACE.minus(MOMENT))).isEmpty();
    assertThat(idsAfter(MOMENT)).containsExactly(1L);
  }

  @Test
  void stalledTurnThatHadToGiveWay_isCountedOnce() throws IOException {
    startWith(new TurnSettings(GRACE, IDLE, LATE_WINDOW, Duration.ofHours(24), 1 << 20, 8));
    assembly.append(chat(2, 1));
    assembly.after(IDLE);
    assembly.append(chat(2, 1).trace(2));
    assembly.after(IDLE);
    assembly.after(GRACE);
    assertThat(assembly.count("agent.turns", "agent", "_unknown")).isEqualTo(1);
    assembly.append(agent(1, 0, "a"));
    assertThat(idsAfter(GRACE)).containsExactly(1L);
    assertThat(assembly.meters.find("turngate.agent.turns").counters()).hasSize(1);
  }

  @Test
  void turnThatGotItsTop_isNotStalledAgainByARestart() throws IOException {
    assembly.append(chat(2, 1));
    assembly.after(IDLE);
    assembly.append(
        agent(1, 0, "a")
            .trace(2)
            .with("prompt", new BigInteger(80_000, new Random(1)).toString(32)));
    assembly.after(GRACE);
    assembly.after(Duration.ofMinutes(30));
    assembly.append(agent(1, 0, "a"));
    assembly.after(GRACE);
    assertThat(assembly.after(Duration.ofMinutes(31)))
        .singleElement()
        .matches(each -> each.release().isCopy());
    assembly.after(Duration.ofMinutes(30));
    assembly.after(GRACE);
    assembly.restart();
    assembly.after(Duration.ofHours(25));
    assertThat(assembly.meters.find("turngate.agent.turns").counter()).isNull();
  }
}
