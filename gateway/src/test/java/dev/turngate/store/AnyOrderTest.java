package dev.turngate.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.assemble.TurnSettings;
import dev.turngate.journal.Scratch;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.testing.Assembly;
import dev.turngate.testing.FakeClock;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestSpan;
import dev.turngate.turn.Revision;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Order, batching, repeats, pauses, previews, eviction and crashes cannot change what is stored.
 */
class AnyOrderTest {
  private record Result(
      StoredSession session, List<StoredSubagent> subagents, Map<Long, Seen> spans) {}

  @Property(tries = 120, seed = "11", shrinking = ShrinkingMode.OFF)
  void anyDelivery_storesWhatOneRequestWould(@ForAll long seed) throws Exception {
    var random = new Random(seed);
    List<TestSpan> spans = randomTurn(random, false);
    var pauses = List.of(Duration.ZERO, Duration.ofSeconds(3), Assembly.GRACE, Assembly.IDLE);
    var settings =
        new TurnSettings(
            Assembly.GRACE,
            Assembly.IDLE,
            Duration.ofDays(9),
            Duration.ofHours(24),
            random.nextBoolean() ? 1 : 1 << 20,
            9);
    List<Revision> revisions = deliver(spans, settings, pauses, random);

    assertThat(stored(revisions, random)).isEqualTo(storedAtOnce(spans));
    assertThat(Assembly.forwarded(revisions).stream().map(Seen::id))
        .containsExactlyInAnyOrderElementsOf(
            spans.stream().map(span -> new Seen(span.proto().build()).id()).distinct().toList());
  }

  /** Past the late window only the store knows the turn, and it keeps only agent work. */
  @Property(tries = 40, seed = "12", shrinking = ShrinkingMode.OFF)
  void piecesThatTheAssemblerForgot_areMergedByTheStore(@ForAll long seed) throws Exception {
    var random = new Random(seed);
    List<TestSpan> spans = randomTurn(random, true);
    var settings =
        new TurnSettings(
            Assembly.GRACE, Assembly.IDLE, Duration.ZERO, Duration.ofHours(24), 1 << 20, 9);
    List<Revision> revisions = deliver(spans, settings, List.of(Assembly.IDLE), random);
    assertThat(stored(revisions, random)).isEqualTo(storedAtOnce(spans));
  }

  /** With missing parents, cycles, failures, equal times, and several versions of some spans. */
  private static List<TestSpan> randomTurn(Random random, boolean allTyped) {
    int size = 1 + random.nextInt(14);
    var spans = new ArrayList<TestSpan>();
    for (int id = 1; id <= size; id++) {
      int kind = random.nextInt(allTyped || id == size ? 3 : 5);
      long parent = random.nextInt(6) == 0 ? random.nextInt(size + 2) : random.nextInt(id);
      int start = random.nextInt(4);
      for (int versions = random.nextInt(5) == 0 ? 2 : 0; versions >= 0; versions--) {
        String name = "n" + random.nextInt(2);
        TestSpan span =
            switch (kind) {
              case 0 -> TestSpan.agent(id, parent, name);
              case 1 -> TestSpan.chat(id, parent).with("gen_ai.request.model", name);
              case 2 -> TestSpan.tool(id, parent, name);
              default -> TestSpan.span(id, parent, name);
            };
        span.during(start, start + random.nextInt(3)).scope("scope" + random.nextInt(2));
        span = random.nextBoolean() ? span.usage(random.nextInt(3), random.nextInt(3)) : span;
        span = random.nextInt(4) == 0 ? span.session("s" + random.nextInt(3)) : span;
        span = random.nextInt(6) == 0 ? span.failed(name) : span;
        if (random.nextInt(5) == 0) {
          span.with(
              "langsmith.metadata.langgraph_checkpoint_ns",
              "node|".repeat(random.nextInt(3)) + "node");
          span.with("user.id", name);
        }
        spans.add(random.nextInt(6) == 0 ? span.remote() : span);
      }
    }
    return spans;
  }

  private static List<Revision> deliver(
      List<TestSpan> spans, TurnSettings settings, List<Duration> pauses, Random random)
      throws Exception {
    var left = new ArrayList<>(spans);
    spans.stream().filter(span -> random.nextInt(3) == 0).forEach(left::add);
    Collections.shuffle(left, random);
    var revisions = new ArrayList<Revision>();
    try (var scratch = Scratch.create("turngate-test-");
        var assembly = new Assembly(scratch.folder(), settings, random.nextBoolean())) {
      while (!left.isEmpty()) {
        List<TestSpan> request = left.subList(0, Math.min(left.size(), 1 + random.nextInt(5)));
        assembly.append(request);
        request.clear();
        if (random.nextInt(5) == 0) {
          assembly.restart();
        }
        revisions.addAll(assembly.after(pauses.get(random.nextInt(pauses.size()))));
      }
      revisions.addAll(assembly.after(Assembly.IDLE));
    }
    return revisions;
  }

  private static Map<String, Result> storedAtOnce(List<TestSpan> spans) throws Exception {
    try (var scratch = Scratch.create("turngate-test-");
        var assembly = new Assembly(scratch.folder(), Assembly.DEFAULTS)) {
      assembly.append(spans);
      return stored(assembly.after(Assembly.IDLE), new Random(0));
    }
  }

  /** Writes in batches of any size, and some of them twice, as after a crash. */
  private static Map<String, Result> stored(List<Revision> revisions, Random random)
      throws Exception {
    try (var scratch = Scratch.create("turngate-test-")) {
      try (var store =
          new SessionStore(scratch.folder().resolve("sessions.db"), null, new FakeClock())) {
        for (int from = 0, to; from < revisions.size(); from = random.nextInt(4) == 0 ? from : to) {
          to = Math.min(revisions.size(), from + 1 + random.nextInt(3));
          store.write(List.copyOf(revisions.subList(from, to)));
        }
        return read(store);
      }
    }
  }

  private static Map<String, Result> read(SessionStore from) throws Exception {
    var all = new Page.Query(100, true, null);
    Map<String, Result> results = new TreeMap<>();
    try (var store = from.reader("default")) {
      List<StoredSession> sessions = store.sessions().list(null, Map.of(), all).rows();
      assertThat(sessions).isNotEmpty();
      for (StoredSession session : sessions) {
        assertThat(store.sessions().list(session.first().agentId(), session.metadata(), all).rows())
            .contains(session);
        List<StoredTurn> turns = store.turns(session.id()).closed(all).rows();
        assertThat(turns).hasSize(1);
        var spans = new ArrayList<Item>();
        StoredSpans chunks = store.spans(turns.get(0));
        for (int chunk = 0; chunk < chunks.chunks(); chunk++) {
          spans.addAll(chunks.enriched(chunk));
        }
        results.put(
            session.id(),
            new Result(
                session,
                store.subagents(session.id()).list(all).rows(),
                Seen.byId(Seen.in(Requests.encode(spans)))));
      }
    }
    return results;
  }
}
