package dev.turngate.route;

import com.google.common.collect.Sets;
import dev.turngate.content.Events;
import dev.turngate.normalize.Provider;
import dev.turngate.normalize.Providers;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Signal;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreApi;
import dev.turngate.turn.Revision;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an exporter needs to be given. The stages before it ask this, and know nothing else of it.
 * The defaults are those of an exporter that needs nothing special.
 */
public sealed interface Subscription {
  /** Each of these signals is read from a cursor of its own. */
  default Set<Signal> signals() {
    return Set.of(Signal.TRACES, Signal.LOGS);
  }

  /** Whether a log record or metric is worth keeping for this exporter. */
  default boolean wants(Signal signal, Item item) {
    return takes(signal);
  }

  /**
   * Whether it gets this revision. {@code routed} says whether a route names it for the revision.
   */
  boolean takes(Revision revision, boolean routed);

  /**
   * Whether it is given the logs or metrics that were kept. It may read logs for their scores
   * alone.
   */
  default boolean takes(Signal signal) {
    return false;
  }

  boolean takes(Score score);

  /** Whether it gets logs from a route that may or may not match their turn. */
  default boolean takesUndecidedLogs() {
    return false;
  }

  /**
   * Whether it is where erasures and scores are kept. It must be shown an erased turn, to delete
   * what it has of it.
   */
  default boolean isStore() {
    return false;
  }

  /** Returns how its provider takes scores, or null if they go as log events. */
  default @Nullable ScoreApi scoreApi() {
    return null;
  }

  /** Whether it is shown turns that are still open. */
  default boolean wantsPreviews() {
    return false;
  }

  /**
   * Whether it keeps traces with no agent work. One that does not gets their spans again when an
   * agent shows up.
   */
  default boolean keepsPlainTraces() {
    return true;
  }

  /** Whether it reads each span's facts beside the span. */
  default boolean wantsFacts() {
    return false;
  }

  /** Whether it writes the rows in each revision's {@link Tally}. */
  default boolean wantsRows() {
    return false;
  }

  /** Returns whom its spans are normalized for, or null if they stay as they were sent. */
  default @Nullable Provider provider() {
    return null;
  }

  default boolean normalizes() {
    return provider() != null;
  }

  /** Whether it shows the question and answer on a turn's top span. */
  default boolean wantsDialogue() {
    Provider provider = provider();
    return provider != null && provider.wantsDialogue();
  }

  /** A destination that cannot change what it has been sent, so it gets each span once. */
  record Forward(Set<Signal> listed, @Nullable Provider provider, @Nullable ScoreApi scoreApi)
      implements Subscription {
    public Forward withProvidersScoreApi() {
      return new Forward(listed, provider, provider == null ? null : provider.scoreApi());
    }

    @Override
    public Set<Signal> signals() {
      return scoreApi == null ? listed : Sets.union(listed, Set.of(Signal.LOGS));
    }

    @Override
    public boolean takes(Revision revision, boolean routed) {
      return routed && revision.kind().isFirstDelivery();
    }

    @Override
    public boolean takes(Signal signal) {
      return listed.contains(signal);
    }

    @Override
    public boolean takes(Score score) {
      return scoreApi == null ? takes(Signal.LOGS) : scoreApi.canSend(score);
    }
  }

  /**
   * A destination that keeps the present state of each turn, and joins messages from logs to their
   * spans.
   */
  record Store() implements Subscription {
    @Override
    public boolean wants(Signal signal, Item item) {
      return signal == Signal.LOGS && Events.ownerOf(item) != null;
    }

    /**
     * A store gets revisions that are not routed to it too, because it may hold an earlier part of
     * the turn.
     */
    @Override
    public boolean takes(Revision revision, boolean routed) {
      return routed
          || (revision.kind() != Revision.Kind.RESENT && revision.kind() != Revision.Kind.ROWS);
    }

    @Override
    public boolean takes(Signal signal) {
      return signal == Signal.LOGS;
    }

    @Override
    public boolean takes(Score score) {
      return true;
    }

    @Override
    public boolean takesUndecidedLogs() {
      return true;
    }

    @Override
    public boolean isStore() {
      return true;
    }

    @Override
    public boolean wantsPreviews() {
      return true;
    }

    @Override
    public boolean keepsPlainTraces() {
      return false;
    }

    @Override
    public boolean wantsFacts() {
      return true;
    }
  }

  /**
   * A destination that appends rows to tables. Normalizing puts each call's content on its own
   * span.
   */
  record Tables() implements Subscription {
    @Override
    public boolean takes(Revision revision, boolean routed) {
      return routed && revision.tally() != null;
    }

    @Override
    public boolean takes(Score score) {
      return true;
    }

    @Override
    public boolean wantsRows() {
      return true;
    }

    @Override
    public Provider provider() {
      return Providers.ANY;
    }
  }

  /** The webhook of one alert. */
  record Webhook() implements Subscription {
    @Override
    public Set<Signal> signals() {
      return Set.of(Signal.TRACES);
    }

    @Override
    public boolean takes(Revision revision, boolean routed) {
      return routed;
    }

    @Override
    public boolean takes(Score score) {
      return false;
    }
  }
}
