package dev.turngate.assemble;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** The assembler's counts. docs/metrics.md says how they add up. */
public final class AssemblyMeters {
  private final MeterRegistry registry;
  final Counter recovered;
  private final Counter duplicate;
  private final Counter assembled;
  final Counter readBack;
  private final Counter unrouted;
  final AgentMeters agents;
  final ScoreMeters scores;
  final AtomicLong openTurns = new AtomicLong();
  final AtomicLong openSpans = new AtomicLong();
  final AtomicLong openBytes = new AtomicLong();
  private final Map<OpenTurns.Reason, Counter> closed = new EnumMap<>(OpenTurns.Reason.class);

  public AssemblyMeters(MeterRegistry meters) {
    registry = meters;
    agents = new AgentMeters(meters);
    scores = new ScoreMeters(meters);
    recovered = counter("spans.recovered", "Spans of open turns found at start").register(meters);
    duplicate = counter("spans.duplicate", "Spans whose id had been seen").register(meters);
    assembled = counter("spans.assembled", "Spans handed on to the exporters").register(meters);
    unrouted = counter("turns.unrouted", "Turns that no route took").register(meters);
    readBack = counter("turns.read.back", "Times a turn was read from disk").register(meters);
    gauge("turns.open", "Turns that are open", openTurns).register(meters);
    gauge("turns.open.spans", "Spans in open turns", openSpans).register(meters);
    gauge("turns.open.bytes", "Bytes in open turns, in memory or not", openBytes).register(meters);
    for (var reason : OpenTurns.Reason.values()) {
      var builder = counter("turns.closed", "Turns, parts and late additions released");
      closed.put(reason, builder.tag("reason", reason.label()).register(meters));
    }
  }

  private static Counter.Builder counter(String name, String description) {
    return Counter.builder("turngate." + name).description(description);
  }

  private static Gauge.Builder<?> gauge(String name, String description, AtomicLong value) {
    return Gauge.builder("turngate." + name, value::get).description(description);
  }

  Counter fired(String alert) {
    return counter("alerts.fired", "Turns for which an alert has fired")
        .tag("alert", alert)
        .register(registry);
  }

  void released(TurnUpdate update, OpenTurns.Reason reason, int unroutedTurns) {
    assembled.increment(update.freshSpans);
    duplicate.increment(update.repeatedSpans);
    unrouted.increment(unroutedTurns);
    Objects.requireNonNull(closed.get(reason)).increment();
  }
}
