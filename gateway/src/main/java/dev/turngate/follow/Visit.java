package dev.turngate.follow;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import dev.turngate.http.Refusal;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.receive.Intake;
import io.micrometer.core.instrument.Counter;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One look at one session. Traces are published late and out of order, and change afterwards. So
 * the list of turns says which are wanted, and the cursors move only past turns that ended a day
 * ago.
 */
final class Visit {
  private static final Logger log = LoggerFactory.getLogger(Visit.class);
  private static final long WATCH_MILLIS = Duration.ofDays(1).toMillis();
  private static final Set<String> ENDED = Set.of("completed", "failed", "cancelled");
  private static final Key[] USAGE =
      Key.all(
          "",
          "gen_ai.usage.input_tokens",
          "openai.managed_agents.usage.total.input_tokens",
          "turngate.usage.input_tokens");

  /** What every visit needs. */
  record Dependencies(FollowSettings settings, HostedApi api, Intake intake, Counter missed) {}

  /** Keeps the session's state as it is now. */
  interface Saving {
    void run() throws IOException;
  }

  private final Dependencies dependencies;
  private final String id;
  private final Followed session;
  private final long nowMillis;
  private final Saving save;

  /** The root turns after the cursor, in order. */
  private final Map<String, JsonNode> listed = new LinkedHashMap<>();

  Visit(Dependencies dependencies, String id, Followed session, long nowMillis, Saving save) {
    this.dependencies = dependencies;
    this.id = id;
    this.session = session;
    this.nowMillis = nowMillis;
    this.save = save;
  }

  void run() throws IOException, InterruptedException {
    listTurns();
    Set<String> wanted = new HashSet<>();
    String after = session.traceCursor;
    for (var turn : listed.entrySet()) {
      Followed.Watched watched = watch(turn.getKey(), turn.getValue());
      if (watched != null && isWanted(watched)) {
        wanted.add(turn.getKey());
      } else if (watched != null && wanted.isEmpty()) {
        after = turn.getKey();
      }
    }
    readTraces(after, Set.copyOf(wanted));
    wanted.forEach(
        turn -> Objects.requireNonNull(session.turns.get(turn)).checkedMillis = nowMillis);
    moveCursors();
    save.run();
  }

  private void listTurns() throws IOException, InterruptedException {
    String after = session.turnCursor;
    do {
      JsonNode page = dependencies.api().of(id, "turns", after);
      for (JsonNode turn : page.path("data")) {
        boolean done =
            session.turnCursor == null
                && session.cursorSeconds > 0
                && turn.path("created_at").asLong() <= session.cursorSeconds;
        if (!turn.hasNonNull("subagent_id") && !done) {
          listed.put(turn.path("id").asText(), turn);
        }
      }
      after = HostedApi.next(page);
    } while (after != null);
    session.turns.keySet().retainAll(listed.keySet());
  }

  /** Returns null while the turn is still running. */
  private Followed.@Nullable Watched watch(String turnId, JsonNode turn) {
    if (!ENDED.contains(turn.path("status").asText())) {
      return null;
    }
    Followed.Watched watched =
        session.turns.computeIfAbsent(turnId, first -> new Followed.Watched());
    if (watched.endedMillis == 0) {
      watched.endedMillis =
          Math.min(
              nowMillis, 1000 * turn.path("completed_at").asLong(turn.path("created_at").asLong()));
      session.activeMillis = Math.max(session.activeMillis, watched.endedMillis);
    }
    int usage = Slice.of(turn.path("usage").toString()).crc32c();
    if (usage != watched.usage) {
      watched.usage = usage;
      changed(watched);
    }
    return watched;
  }

  private void changed(Followed.Watched watched) {
    watched.changedMillis = nowMillis;
    session.activeMillis = isOld(watched) ? session.activeMillis : nowMillis;
  }

  private boolean isOld(Followed.Watched watched) {
    return nowMillis - watched.endedMillis >= WATCH_MILLIS;
  }

  /** A trace that was passed on is read again each time its age doubles, and once at the end. */
  private boolean isWanted(Followed.Watched watched) {
    return watched.spans.isEmpty()
        || isOld(watched)
        || nowMillis - watched.checkedMillis >= watched.checkedMillis - watched.changedMillis;
  }

  private void readTraces(@Nullable String from, Set<String> wanted)
      throws IOException, InterruptedException {
    List<String> order = List.copyOf(listed.keySet());
    int last = order.size() - 1;
    while (last >= 0 && !wanted.contains(order.get(last))) {
      last--;
    }
    for (String after = from; order.indexOf(after == null ? "" : after) < last; ) {
      try {
        JsonNode page = dependencies.api().of(id, "traces", after);
        try {
          for (JsonNode trace : page.path("data")) {
            offer(trace);
          }
        } finally {
          save.run();
        }
        after = HostedApi.next(page);
        if (after == null) {
          return;
        }
      } catch (HostedApi.Refused e) {
        if (!e.tooLarge) {
          throw e;
        }
        // The error need not name the trace, so each turn is passed in turn until the error is
        // gone.
        after = order.get(order.indexOf(after == null ? "" : after) + 1);
        log.warn(
            "A trace of hosted session {} is too large to download, at or after turn {}",
            Text.printable(id),
            Text.printable(after));
      }
    }
  }

  private void offer(JsonNode trace) throws IOException {
    Followed.Watched watched = session.turns.get(trace.path("id").asText());
    if (watched == null) {
      return;
    }
    try {
      Slice request =
          JsonToProto.convert(
              Slice.of(Trees.JSON.writeValueAsBytes(trace.path("otlp"))), Signal.TRACES.request());
      List<Item> spans = Requests.items(request);
      if (watched.publishedMillis == 0) {
        watched.publishedMillis = nowMillis;
        changed(watched);
      }
      if (request.crc32c() != watched.trace && !awaitsUsage(watched, spans)) {
        pass(watched, spans, request.crc32c());
      }
    } catch (MalformedException | Refusal e) {
      if (e instanceof Refusal refusal && refusal.reason() != Refusal.Reason.TOO_LARGE) {
        throw new IOException(e.getMessage(), e);
      }
      log.warn(
          "A trace of hosted session {} cannot be taken: {}",
          Text.printable(id),
          Text.printable(String.valueOf(e.getMessage())));
    }
  }

  private boolean awaitsUsage(Followed.Watched watched, List<Item> spans) {
    return watched.spans.isEmpty()
        && !isOld(watched)
        && nowMillis - watched.publishedMillis < dependencies.settings().usageWait().toMillis()
        && spans.stream().allMatch(span -> new SpanView(span).attributes().count(USAGE) <= 0);
  }

  /** The state says that spans were passed on only once they are durable. */
  private void pass(Followed.Watched watched, List<Item> spans, int digest) throws IOException {
    dependencies
        .intake()
        .acceptFetched(
            dependencies.settings().project(),
            nowMillis,
            spans.stream().filter(span -> !watched.spans.contains(SpanId.of(span))).toList(),
            spans.stream().filter(span -> watched.spans.contains(SpanId.of(span))).toList());
    spans.forEach(span -> watched.spans.add(SpanId.of(span)));
    watched.trace = digest;
    changed(watched);
  }

  private void moveCursors() {
    for (var turn : listed.entrySet()) {
      Followed.Watched watched = session.turns.get(turn.getKey());
      if (watched == null || !isOld(watched)) {
        return;
      }
      if (watched.spans.isEmpty()) {
        dependencies.missed().increment();
        log.warn(
            "Gave up on the trace of turn {} of hosted session {}",
            Text.printable(turn.getKey()),
            Text.printable(id));
      } else {
        session.traceCursor = turn.getKey();
      }
      session.turnCursor = turn.getKey();
      session.cursorSeconds = turn.getValue().path("created_at").asLong();
      session.turns.remove(turn.getKey());
    }
  }
}
