package dev.turngate.route;

import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Slice;
import dev.turngate.privacy.Privacy;
import dev.turngate.privacy.Scrubber;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.SignalRecord;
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
    boolean normalizes =
        routes.needs(exporter, Subscription::normalizes) && revision.summary().isAgentWork();
    if (scrubber.changesNothing()) {
      Compressed body =
          normalizes
              ? Compressed.lazily(
                  Normalization.apply(
                      revision.body().plain(),
                      FactsCodec.decode(revision.resolved()),
                      revision.knownSessionId(),
                      scrubber))
              : revision.body();
      return revision.forExporter(exporter, revision.summary(), revision.facts(), body);
    }
    Scrubber.Clean clean = scrubber.scrub(revision, dialects, secret.get());
    Slice request =
        normalizes
            ? Normalization.apply(
                clean.request(),
                scrub(revision.resolved(), clean),
                clean.facts().word(Fact.SESSION_ID, revision.knownSessionId()),
                scrubber)
            : clean.request();
    return revision.forExporter(
        exporter,
        clean.facts().scrub(revision.summary(), revision.key().traceId()),
        routes.needs(exporter, Subscription::wantsFacts)
            ? FactsCodec.encode(scrub(revision.facts(), clean))
            : Compressed.EMPTY,
        Compressed.lazily(request));
  }

  private static List<Facts> scrub(Compressed facts, Scrubber.Clean clean) {
    return FactsCodec.decode(facts).stream().map(clean.facts()::scrub).toList();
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
