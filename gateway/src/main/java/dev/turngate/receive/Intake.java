package dev.turngate.receive;

import dev.turngate.http.Budget;
import dev.turngate.http.Refusal;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.time.Clock;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a decoded request durable, whichever protocol brought it, and keeps the counts. */
public final class Intake {
  private static final Logger log = LoggerFactory.getLogger(Intake.class);

  private final Journal journal;
  private final Gate gate;
  private final Clock clock;
  private final Counter received;
  private final Counter invalid;
  private final Counter unstored;
  private final Timer latency;
  private final Map<Refusal.Reason, Counter> refusals = new EnumMap<>(Refusal.Reason.class);
  private final AtomicBoolean failing = new AtomicBoolean();

  public Intake(Journal journal, Gate gate, Clock clock, MeterRegistry meters) {
    this.journal = journal;
    this.gate = gate;
    this.clock = clock;
    received =
        Counter.builder("turngate.spans.received")
            .description("Spans made durable and acknowledged")
            .register(meters);
    invalid = refusedSpans("invalid_id", meters);
    unstored = refusedSpans("storage", meters);
    latency =
        Timer.builder("turngate.request.duration")
            .description("Time from a request's last byte to its acknowledgement")
            .register(meters);
    for (var reason : Refusal.Reason.values()) {
      refusals.put(
          reason,
          Counter.builder("turngate.requests.refused")
              .description("Export requests answered with an error")
              .tag("reason", reason.name().toLowerCase(Locale.ROOT))
              .register(meters));
    }
  }

  private static Counter refusedSpans(String reason, MeterRegistry meters) {
    return Counter.builder("turngate.spans.refused")
        .description("Spans that were decoded but not accepted")
        .tag("reason", reason)
        .register(meters);
  }

  void checkOpen() {
    gate.checkOpen();
  }

  /** Decodes a request to checked protobuf. Not called when the request would be refused anyway. */
  interface Decoder {
    Slice decode() throws IOException;
  }

  /**
   * Blocks while decoding. A sender forgets what is acknowledged, so the result awaits the sync.
   */
  CompletableFuture<Ack> accept(Decoder request, Budget.Lease lease) throws IOException {
    long began = System.nanoTime();
    gate.pass();
    var sorter = new Sorter(request.decode());
    int accepted = sorter.accepted();
    Ack ack = sorter.ack();
    return journal
        .append(sorter.records(IntakeRecord.DEFAULT_PROJECT, clock.millis(), lease))
        .handle(
            (offsets, failure) -> {
              if (failure != null) {
                unstored.increment(accepted);
                throw storageFailed(failure);
              }
              failing.set(false);
              received.increment(accepted);
              invalid.increment(ack.rejected());
              latency.record(System.nanoTime() - began, TimeUnit.NANOSECONDS);
              return ack;
            });
  }

  private Refusal storageFailed(Throwable failure) {
    if (!failing.getAndSet(true)) {
      log.error("Refusing spans, because the journal cannot be written: {}", failure.toString());
    }
    return new Refusal(Refusal.Reason.STORAGE, "the gateway cannot write to its disk");
  }

  void count(Refusal refusal) {
    Objects.requireNonNull(refusals.get(refusal.reason())).increment();
  }
}
