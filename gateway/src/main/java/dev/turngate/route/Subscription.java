package dev.turngate.route;

import com.google.common.collect.Sets;
import dev.turngate.content.Events;
import dev.turngate.normalize.Provider;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Signal;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreApi;
import dev.turngate.turn.Revision;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an exporter needs to be given. The stages before it ask this, and know nothing else of it.
 */
public sealed interface Subscription {
  /** Each of these signals is read from a cursor of its own. */
  Set<Signal> signals();

  /** Whether a log record or metric is worth keeping for this exporter. */
  boolean wants(Signal signal, Item item);

  /**
   * Whether it gets this revision. {@code routed} says whether a route names it for the revision.
   */
  boolean takes(Revision.Kind kind, boolean routed);

  /** Whether it gets logs from a route that may or may not match their turn. */
  boolean takesUndecidedLogs();

  /**
   * Whether it is given the logs or metrics that were kept. It may read logs for their scores
   * alone.
   */
  boolean takes(Signal signal);

  boolean takes(Score score);

  /**
   * Whether it is where erasures and scores are kept. It must be shown an erased turn, to delete
   * what it has of it.
   */
  boolean isStore();

  /** Returns how its provider takes scores, or null if they go as log events. */
  default @Nullable ScoreApi scoreApi() {
    return null;
  }

  /** Whether it is shown turns that are still open. */
  boolean wantsPreviews();

  /**
   * Whether it keeps traces with no agent work. One that does not gets their spans again when an
   * agent shows up.
   */
  boolean keepsPlainTraces();

  /** Whether it reads each span's facts beside the span. */
  boolean wantsFacts();

  /** Returns whom its spans are normalized for, or null if they stay as they were sent. */
  @Nullable Provider provider();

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
      return scoreApi() == null ? listed : Sets.union(listed, Set.of(Signal.LOGS));
    }

    @Override
    public boolean wants(Signal signal, Item item) {
      return takes(signal);
    }

    @Override
    public boolean takes(Signal signal) {
      return listed.contains(signal);
    }

    @Override
    public boolean takes(Score score) {
      ScoreApi api = scoreApi();
      return api == null ? takes(Signal.LOGS) : api.canSend(score);
    }

    @Override
    public boolean isStore() {
      return false;
    }

    @Override
    public boolean takes(Revision.Kind kind, boolean routed) {
      return routed && kind.isFirstDelivery();
    }

    @Override
    public boolean takesUndecidedLogs() {
      return false;
    }

    @Override
    public boolean wantsPreviews() {
      return false;
    }

    @Override
    public boolean keepsPlainTraces() {
      return true;
    }

    @Override
    public boolean wantsFacts() {
      return false;
    }
  }

  /**
   * A destination that keeps the present state of each turn, and joins messages from logs to their
   * spans.
   */
  record Store() implements Subscription {
    @Override
    public Set<Signal> signals() {
      return Set.of(Signal.TRACES, Signal.LOGS);
    }

    @Override
    public boolean wants(Signal signal, Item item) {
      return signal == Signal.LOGS && Events.ownerOf(item) != null;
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
    public boolean isStore() {
      return true;
    }

    /**
     * A store gets revisions that are not routed to it too, because it may hold an earlier part of
     * the turn.
     */
    @Override
    public boolean takes(Revision.Kind kind, boolean routed) {
      return routed || kind != Revision.Kind.RESENT;
    }

    @Override
    public boolean takesUndecidedLogs() {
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

    @Override
    public @Nullable Provider provider() {
      return null;
    }
  }
}
