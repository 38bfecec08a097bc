package dev.turngate.route;

import dev.turngate.content.Events;
import dev.turngate.normalize.Provider;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Signal;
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
  record Forward(Set<Signal> signals, @Nullable Provider provider) implements Subscription {
    @Override
    public boolean wants(Signal signal, Item item) {
      return signals.contains(signal);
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
