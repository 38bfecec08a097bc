package dev.turngate.receive;

import dev.turngate.http.Refusal;
import dev.turngate.otlp.Signal;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** The receivers' counts. docs/metrics.md says how they add up. */
final class IntakeMeters {
  private final MeterRegistry registry;
  private final Timer latency;

  /** Every series exists from the start, so that the first increase shows as one. */
  IntakeMeters(MeterRegistry registry) {
    this.registry = registry;
    latency =
        Timer.builder("turngate.request.duration")
            .description("Time from a request's decoding to its acknowledgement")
            .register(registry);
    for (Refusal.Reason reason : Refusal.Reason.values()) {
      refused(reason);
    }
    for (Signal signal : Signal.values()) {
      received(signal);
      rejected(signal);
      refused(signal, "storage");
    }
  }

  void acknowledged(Signal signal, Ack ack, long nanos) {
    received(signal).increment(ack.accepted());
    rejected(signal).increment(ack.rejected());
    latency.record(nanos, TimeUnit.NANOSECONDS);
  }

  /** Spans that were made from logs count as received, since they are exported like any others. */
  void made(int spans) {
    if (spans > 0) {
      received(Signal.TRACES).increment(spans);
    }
  }

  Counter filtered(String processor) {
    return Counter.builder("turngate.spans.filtered")
        .description("Received, and dropped by a filter")
        .tag("processor", processor)
        .register(registry);
  }

  void unstored(Signal signal, Ack ack) {
    refused(signal, "storage").increment(ack.accepted());
  }

  Counter refused(Refusal.Reason reason) {
    return Counter.builder("turngate.requests.refused")
        .description("Export requests answered with an error")
        .tag("reason", reason.name().toLowerCase(Locale.ROOT))
        .register(registry);
  }

  private Counter received(Signal signal) {
    return Counter.builder("turngate." + signal.unit() + ".received")
        .description("Made durable and acknowledged")
        .register(registry);
  }

  private Counter rejected(Signal signal) {
    return refused(signal, signal == Signal.TRACES ? "invalid_id" : "no_exporter");
  }

  private Counter refused(Signal signal, String reason) {
    return Counter.builder("turngate." + signal.unit() + ".refused")
        .description("Decoded but not accepted")
        .tag("reason", reason)
        .register(registry);
  }
}
