package dev.turngate.follow;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import dev.turngate.receive.Intake;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what to ask the hosted API next. Each round lists the newest sessions, and a few pages
 * more of a sweep through all, which finds the old ones and notices when one wakes. A session is
 * also visited for its own sake, the more rarely the longer it has been quiet.
 */
public final class Follower {
  public static final String CURSOR = "follow";

  private static final Logger log = LoggerFactory.getLogger(Follower.class);
  private static final String SESSION = "session ";
  private static final String SWEEP = "sweep ";
  private static final int SWEPT_PAGES = 5;
  private static final int QUIET_PER_PAUSE = 10;
  private static final long MAX_PAUSE_MILLIS = Duration.ofHours(6).toMillis();
  private static final long MAX_BACKOFF_MILLIS = Duration.ofMinutes(5).toMillis();

  private record Due(long millis, String id) {}

  private final Visit.Dependencies dependencies;
  private final StateLog stateLog;
  private final Clock clock;
  private final long intervalMillis;
  private final Map<String, Followed> sessions = new HashMap<>();
  private final NavigableSet<Due> queue =
      new TreeSet<>(Comparator.comparingLong(Due::millis).thenComparing(Due::id));

  /** For each agent id, or the empty one for all: how far its sweep has got. */
  private final Map<String, @Nullable String> sweeps = new LinkedHashMap<>();

  private boolean loaded;
  private long roundMillis;
  private long resumeMillis;
  private int failures;
  private String warned = "";

  public Follower(
      FollowSettings settings, Journal journal, Intake intake, Clock clock, MeterRegistry meters)
      throws IOException {
    this.clock = clock;
    intervalMillis = settings.interval().toMillis();
    stateLog = new StateLog(journal, CURSOR);
    Counter missed =
        Counter.builder("turngate.openai.traces.missed")
            .description("Turns whose trace could not be had within a day")
            .register(meters);
    dependencies =
        new Visit.Dependencies(settings, new HostedApi(settings, clock, meters), intake, missed);
    (settings.agentIds().isEmpty() ? List.of("") : settings.agentIds())
        .forEach(agent -> sweeps.put(agent, null));
  }

  /** Does one thing, and returns whether more may be due. */
  public boolean step() throws IOException, InterruptedException {
    if (!loaded) {
      load();
    }
    long now = clock.millis();
    Due first = queue.isEmpty() ? null : queue.first();
    if (now < resumeMillis
        || dependencies.api().isStopped()
        || (now < roundMillis && (first == null || now < first.millis()))) {
      return false;
    }
    try {
      if (first != null && first.millis() <= Math.min(now, roundMillis)) {
        visit(first.id(), now);
      } else {
        round(now);
      }
      failures = 0;
    } catch (IOException e) {
      pause(e, now);
    }
    return true;
  }

  private void load() throws IOException {
    for (var note : stateLog.load().entrySet()) {
      if (note.getKey().startsWith(SESSION)) {
        String id = note.getKey().substring(SESSION.length());
        Followed session = Trees.JSON.readValue(note.getValue(), Followed.class);
        sessions.put(id, session);
        // Spread out, but for those that have something pending.
        schedule(
            id,
            session,
            clock.millis()
                + (session.turns.isEmpty() ? Math.floorMod(id.hashCode(), pauseOf(session)) : 0));
      } else {
        sweeps.replace(note.getKey().substring(SWEEP.length()), note.getValue());
      }
    }
    loaded = true;
  }

  private void round(long now) throws IOException, InterruptedException {
    roundMillis = now + intervalMillis;
    IOException failure = null;
    for (var sweep : sweeps.entrySet()) {
      try {
        roundMillis = sweep(sweep, now) ? now : roundMillis;
      } catch (IOException e) {
        failure = e; // One agent's list must not hold up the others'.
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Returns whether it is still finding sessions that it does not know. */
  private boolean sweep(Map.Entry<String, @Nullable String> sweep, long now)
      throws IOException, InterruptedException {
    // What the last round found has been visited by now.
    stateLog.put(SWEEP + sweep.getKey(), sweep.getValue());
    JsonNode newest = dependencies.api().sessions(sweep.getKey(), null);
    // With more than a page of new sessions, the sweep goes back for the rest.
    if (note(newest, now) || sweep.getValue() == null) {
      sweep.setValue(HostedApi.next(newest));
    }
    boolean backfilling = false;
    for (int pages = 0; sweep.getValue() != null && pages < SWEPT_PAGES; pages++) {
      try {
        JsonNode page = dependencies.api().sessions(sweep.getKey(), sweep.getValue());
        backfilling |= note(page, now);
        sweep.setValue(HostedApi.next(page));
      } catch (HostedApi.Refused e) {
        if (!e.isAboutAnId()) {
          throw e;
        }
        sweep.setValue(null); // The session at the cursor was deleted.
      }
    }
    return backfilling;
  }

  /** Makes the sessions due that are new or have changed. Returns whether the last is new. */
  private boolean note(JsonNode page, long now) {
    boolean isNew = false;
    for (JsonNode listed : page.path("data")) {
      String id = listed.path("id").asText();
      isNew = !sessions.containsKey(id);
      Followed session = sessions.computeIfAbsent(id, first -> new Followed());
      int digest =
          Slice.of(
                  List.of(
                          listed.path("last_active_at"),
                          listed.path("status"),
                          listed.path("usage"))
                      .toString())
              .crc32c();
      if (isNew || digest != session.listed) {
        session.listed = digest;
        session.activeMillis =
            isNew ? Math.min(now, 1000 * listed.path("last_active_at").asLong()) : now;
        schedule(id, session, now);
      }
    }
    return isNew;
  }

  private void visit(String id, long now) throws IOException, InterruptedException {
    Followed session = Objects.requireNonNull(sessions.get(id));
    try {
      new Visit(
              dependencies,
              id,
              session,
              now,
              () -> stateLog.put(SESSION + id, Trees.JSON.writeValueAsString(session)))
          .run();
      session.failures = 0;
      warned = "";
      schedule(id, session, now + pauseOf(session));
    } catch (IOException e) {
      // A session that always fails must not hold up the others.
      schedule(id, session, now + backoff(++session.failures));
      if (!(e instanceof HostedApi.Refused refused
          && refused.isAboutAnId()
          && recover(id, session))) {
        throw e;
      }
    }
  }

  /** Returns whether the session turns out to be deleted, or a cursor to be at fault. */
  private boolean recover(String id, Followed session) throws IOException, InterruptedException {
    try {
      dependencies.api().of(id, "turns", null);
    } catch (HostedApi.Refused e) {
      if (e.status != 404) {
        throw e;
      }
      stateLog.put(SESSION + id, null);
      queue.remove(new Due(session.dueMillis, id));
      sessions.remove(id);
      return true;
    }
    boolean hadCursor = session.turnCursor != null;
    session.turnCursor = null;
    session.traceCursor = null;
    return hadCursor;
  }

  private long pauseOf(Followed session) {
    return Math.max(
        intervalMillis,
        Math.min(MAX_PAUSE_MILLIS, (clock.millis() - session.activeMillis) / QUIET_PER_PAUSE));
  }

  private void schedule(String id, Followed session, long millis) {
    queue.remove(new Due(session.dueMillis, id));
    session.dueMillis = millis;
    queue.add(new Due(millis, id));
  }

  private long backoff(int failed) {
    return Math.min(MAX_BACKOFF_MILLIS, Math.min(intervalMillis, 1000) << Math.min(failed - 1, 20));
  }

  private void pause(IOException cause, long now) {
    long asked = cause instanceof HostedApi.Refused refused ? refused.retryAfter.toMillis() : 0;
    resumeMillis = now + Math.max(asked, backoff(++failures));
    String message = Text.printable(String.valueOf(cause.getMessage()));
    if (!message.equals(warned) && !dependencies.api().isStopped()) {
      log.warn("The openai receiver is held up and will retry: {}", message);
    }
    warned = message;
  }

  /** Ends the request that is under way. Any thread may call this. */
  public void stop() {
    dependencies.api().stop();
  }
}
