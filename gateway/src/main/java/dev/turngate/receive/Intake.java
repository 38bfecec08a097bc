package dev.turngate.receive;

import com.google.common.collect.Multiset;
import dev.turngate.access.Access;
import dev.turngate.access.Scope;
import dev.turngate.http.Budget;
import dev.turngate.http.Headers;
import dev.turngate.http.Refusal;
import dev.turngate.journal.Journals;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.otlp.WrongShape;
import dev.turngate.process.Filter;
import dev.turngate.process.Processor;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreEvents;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a request durable, whichever protocol brought it. */
public final class Intake {
  private static final Logger log = LoggerFactory.getLogger(Intake.class);

  /** An encoded record for the turn journal. */
  public record Routed(String project, Slice record) {}

  /** Shows that a request has been admitted. Its latency counts from {@code sinceNanos}. */
  record Admitted(long sinceNanos) {}

  private final Journals journal;
  private final Access access;
  private final Arrivals arrivals;
  private final AdmissionControl admission;
  private final SignalFilter signalFilter;
  private final Clock clock;
  private final IntakeMeters meters;
  private final AtomicBoolean failing = new AtomicBoolean();
  private volatile Map<String, Processor> processors = Map.of();
  private volatile RateLimits limits;

  public Intake(
      Journals journal,
      Access access,
      Arrivals arrivals,
      AdmissionControl admission,
      SignalFilter signalFilter,
      Clock clock,
      MeterRegistry registry) {
    this.journal = journal;
    this.access = access;
    this.arrivals = arrivals;
    this.admission = admission;
    this.signalFilter = signalFilter;
    this.clock = clock;
    this.meters = new IntakeMeters(registry);
    limits = new RateLimits(Map.of(), null, clock);
  }

  /** Sets the processors and the projects' rate limits for the requests that come from now on. */
  public void configure(Map<String, Processor> byName, Map<String, Integer> rates) {
    limits = new RateLimits(rates, limits, clock);
    processors = byName;
    byName.forEach(
        (name, processor) -> {
          if (processor instanceof Filter) {
            meters.filtered(name);
          }
        });
  }

  boolean isReady() {
    try {
      admission.check();
      return true;
    } catch (Refusal | IOException e) {
      return false;
    }
  }

  /**
   * Returns null unless a request is admitted, and would be queued for the journal, without any
   * wait.
   */
  @Nullable Admitted admitAtOnce() {
    return journal.isLocal() && admission.admitsAtOnce() ? new Admitted(System.nanoTime()) : null;
  }

  /** Waits for room, or refuses. */
  Admitted awaitAdmission() throws IOException {
    var admitted = new Admitted(System.nanoTime());
    admission.awaitAdmission();
    return admitted;
  }

  /** Returns the sender's project. An event loop may call it. */
  String admit(Headers request) {
    String project = access.project(request, Scope.INGEST);
    admission.checkOpen();
    limits.check(project);
    return project;
  }

  /** Takes an admitted OTLP export request, which {@code decode} gives as checked protobuf. */
  CompletableFuture<Ack> acceptOtlp(
      Headers request,
      String path,
      Signal signal,
      Supplier<Slice> decode,
      Budget.Lease lease,
      Admitted admitted) {
    return acceptAdmitted(
        request,
        path,
        signal,
        records -> {
          Slice decoded = decode.get();
          WrongShape.checkProtobuf(decoded, signal);
          return signal == Signal.TRACES
              ? SpanGrouper.sort(decoded, IntakeRecord.Kind.SPANS, records)
              : signalFilter.apply(signal, decoded, records);
        },
        lease,
        admitted);
  }

  /**
   * Blocks while {@code read} decodes the request, which is spared if it would be refused anyway. A
   * sender forgets what is acknowledged, so the result awaits the sync.
   */
  CompletableFuture<Ack> accept(
      Headers request, String path, Signal signal, Function<Records, Ack> read, Budget.Lease lease)
      throws IOException {
    return acceptAdmitted(request, path, signal, read, lease, awaitAdmission());
  }

  private CompletableFuture<Ack> acceptAdmitted(
      Headers request,
      String path,
      Signal signal,
      Function<Records, Ack> read,
      Budget.Lease lease,
      Admitted admitted) {
    var records =
        new Records(access.project(request, Scope.INGEST), processors, clock.millis(), 0, lease);
    Ack ack;
    try {
      ack = read.apply(records);
    } catch (MalformedException e) {
      throw new Refusal(Refusal.Reason.MALFORMED, String.valueOf(e.getMessage()));
    }
    limits.charge(records.project, ack.accepted() - records.processing.counts().size());
    if (signal == Signal.TRACES && ack.rejected() > 0) {
      arrivals.refused(access.identify(request), path, 200, "a span was dropped: " + ack.cause());
    }
    return append(signal, records, ack, admitted);
  }

  CompletableFuture<Ack> acceptScores(String project, List<Score> scores, Budget.Lease lease)
      throws IOException {
    Admitted admitted = awaitAdmission();
    var records = new Records(project, processors, clock.millis(), 0, lease);
    scores.forEach(score -> records.addScore(ScoreEvents.write(score)));
    return append(Signal.LOGS, records, new Ack(scores.size(), 0, ""), admitted);
  }

  /** Takes records of scores whose destinations are decided, and returns once they are durable. */
  public void acceptRouted(List<Routed> records) throws IOException {
    try {
      journal
          .accept(
              records.stream()
                  .map(
                      each ->
                          new Journals.Keyed(
                              Slice.of(each.project()),
                              new IntakeRecord(
                                      IntakeRecord.Kind.ROUTED_SCORES,
                                      each.project(),
                                      clock.millis(),
                                      TraceId.INVALID,
                                      IntakeRecord.ORIGINAL,
                                      0,
                                      each.record())
                                  .encode()))
                  .toList())
          .join();
    } catch (CompletionException e) {
      throw new IOException("the journal cannot be written", e);
    }
  }

  /**
   * Takes a trace that was fetched, and returns once it is durable.
   *
   * @param again the spans of it that were taken before, in their new versions
   */
  public void acceptFetched(String project, long revision, List<Item> fresh, List<Item> again)
      throws IOException {
    Admitted admitted = awaitAdmission();
    try (Budget.Lease lease = new Budget(Long.MAX_VALUE).lease()) {
      var records = new Records(project, processors, clock.millis(), revision, lease);
      Ack first = SpanGrouper.sort(Requests.encode(fresh), IntakeRecord.Kind.SPANS, records);
      Ack later = SpanGrouper.sort(Requests.encode(again), IntakeRecord.Kind.AMENDMENTS, records);
      append(
              Signal.TRACES,
              records,
              new Ack(first.accepted() + later.accepted(), first.rejected(), ""),
              admitted)
          .join();
    } catch (CompletionException e) {
      throw new IOException("the journal cannot be written", e);
    }
  }

  private CompletableFuture<Ack> append(
      Signal signal, Records records, Ack ack, Admitted admitted) {
    int madeSpans = records.madeSpans;
    Multiset<String> filtered = records.processing.counts();
    return journal
        .accept(records.encode().view())
        .handle(
            (offsets, failure) -> {
              if (failure != null) {
                meters.unstored(signal, ack);
                throw storageFailed(failure);
              }
              failing.set(false);
              meters.made(madeSpans);
              filtered.forEachEntry(
                  (processor, spans) -> meters.filtered(processor).increment(spans));
              meters.acknowledged(signal, ack, System.nanoTime() - admitted.sinceNanos());
              return ack;
            });
  }

  private Refusal storageFailed(Throwable failure) {
    if (!failing.getAndSet(true)) {
      log.error("Refusing spans, because the journal cannot be written: {}", failure.toString());
    }
    return new Refusal(Refusal.Reason.STORAGE, "the gateway cannot write to its journal");
  }

  void count(Headers request, String path, Refusal refusal) {
    arrivals.refused(
        access.identify(request), path, refusal.reason().status(), refusal.getMessage());
    meters.refused(refusal.reason()).increment();
  }
}
