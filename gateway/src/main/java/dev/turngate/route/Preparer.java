package dev.turngate.route;

import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.normalize.Normalizer;
import dev.turngate.normalize.Provider;
import dev.turngate.otlp.Slice;
import dev.turngate.privacy.Privacy;
import dev.turngate.privacy.Scrubber;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Resolution;
import dev.turngate.turn.Revision;
import dev.turngate.turn.SignalRecord;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Makes a record of the turn journal ready for one exporter: privacy first, and then normalization.
 * Any thread may use it.
 */
public final class Preparer {
  private final Routes routes;
  private final Dialects dialects;
  private final Supplier<Slice> secret;

  /** For each exporter, a scrubber for each privacy that a verdict can name. */
  private final Map<String, Map<Integer, Scrubber>> scrubbers = new HashMap<>();

  /** {@code secret} keys the digests of hidden values. */
  public Preparer(Routes routes, Dialects dialects, Supplier<Slice> secret) {
    this.routes = routes;
    this.dialects = dialects;
    this.secret = secret;
    Map<String, Privacy> strictest = new HashMap<>();
    for (Route route : routes.all()) {
      for (String exporter : route.to()) {
        var known = scrubbers.computeIfAbsent(exporter, name -> new HashMap<>());
        known.put(route.privacy().id(), new Scrubber(route.privacy()));
        known.put(
            Routes.STRICTEST,
            new Scrubber(strictest.merge(exporter, route.privacy(), Privacy::and)));
      }
    }
    // An alert is on no route, so it must hide what any route does.
    var ofAll =
        new Scrubber(routes.all().stream().map(Route::privacy).reduce(Privacy.NONE, Privacy::and));
    routes
        .alerts()
        .forEach(alert -> scrubbers.put(alert.exporter(), Map.of(Routes.STRICTEST, ofAll)));
  }

  public ExportRecord prepare(ExportRecord record, String exporter) {
    Scrubber scrubber = scrubber(record, exporter);
    if (record instanceof SignalRecord signalRecord) {
      return scrubber.changesNothing()
          ? signalRecord
          : signalRecord.with(
              Compressed.lazily(
                  scrubber.scrub(signalRecord.signal(), signalRecord.body().plain())));
    }
    Revision revision =
        scrubber.privacy().newHistoryOnly()
            ? ((Revision) record).withNewHistoryOnly()
            : (Revision) record;
    // A revision has no resolution if it is of a plain trace, or if no exporter normalized when it
    // was made.
    Provider provider = revision.resolved().plainBytes() == 0 ? null : routes.provider(exporter);
    if (scrubber.changesNothing()) {
      Compressed body =
          provider == null
              ? revision.body()
              : Compressed.lazily(
                  Normalizer.apply(
                      revision.body().borrowPlain().view(),
                      Resolution.decode(revision.resolved()),
                      revision.knownSessionId(),
                      provider,
                      scrubber));
      return revision.forExporter(
          exporter, revision.summary(), revision.facts(), body, revision.tally());
    }
    Scrubber.Clean clean = scrubber.scrub(revision, dialects, secret.get());
    Slice request =
        provider == null
            ? clean.request()
            : Normalizer.apply(
                clean.request(),
                scrub(Resolution.decode(revision.resolved()), clean),
                clean.facts().word(Fact.SESSION_ID, revision.knownSessionId()),
                provider,
                scrubber);
    Summary summary = clean.facts().scrub(revision.summary(), revision.key().traceId());
    Tally tally = routes.needs(exporter, Subscription::wantsRows) ? revision.tally() : null;
    return revision.forExporter(
        exporter,
        tally == null ? summary : summary.withMetadata(clean.facts().metadataOf(revision)),
        routes.needs(exporter, Subscription::wantsFacts)
            ? FactsCodec.encode(scrub(FactsCodec.decode(revision.facts()), clean))
            : Compressed.EMPTY,
        Compressed.lazily(request),
        tally == null ? null : tally.with(scrub(FactsCodec.decode(tally.steps()), clean)));
  }

  private static Resolution scrub(Resolution resolution, Scrubber.Clean clean) {
    return new Resolution(scrub(resolution.spans(), clean), resolution.notes());
  }

  private static List<Facts> scrub(List<Facts> facts, Scrubber.Clean clean) {
    return facts.stream().map(clean.facts()::scrub).toList();
  }

  /** A verdict from settings that have changed since counts as the strictest. */
  private Scrubber scrubber(ExportRecord record, String exporter) {
    Map<Integer, Scrubber> known = scrubbers.get(exporter);
    if (known == null) {
      throw new IllegalStateException("no route names " + exporter);
    }
    return Objects.requireNonNull(
        known.getOrDefault(
            record.destinations().getOrDefault(exporter, Routes.STRICTEST),
            known.get(Routes.STRICTEST)));
  }
}
