package dev.turngate.exporters;

import dev.turngate.http.Budget;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.score.ScoreApi;
import dev.turngate.turn.ExportRecord;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.List;
import java.util.Objects;

/** Sends turns to a provider or a Collector over OTLP/HTTP. */
final class OtlpHttpExporter extends OtlpExporter {

  private final OtlpHttpSettings settings;
  private final HttpPoster client;

  OtlpHttpExporter(OtlpHttpSettings settings, Clock clock) throws IOException {
    super(settings.concurrency());
    this.settings = settings;

    this.client = new HttpPoster(settings.client(), settings.urls().values(), List.of(), clock);
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    Sender otlp = batch -> send(signal, batch);
    ScoreApi api = settings.subscription().scoreApi();
    return api == null || signal != Signal.LOGS
        ? otlp
        : new ScoreSender(
            api, Objects.requireNonNull(settings.urls().get(Signal.TRACES)), client, otlp);
  }

  private Receipt send(Signal signal, List<ExportRecord> batch)
      throws IOException, InterruptedException {
    Slice body;
    int plainBytes;
    try (Budget.Lease lease = Otlp.ARRAYS.lease()) {
      // The client may hold a body past its deadline, so only one that is compressed first may be
      // borrowed.
      Slice encoded =
          Otlp.request(
              signal,
              batch,
              settings.encoding(),
              settings.compression() == Compression.NONE ? byte[]::new : lease::borrow);
      body = settings.compression().apply(encoded);
      plainBytes = encoded.length();
    }
    HttpResponse<Slice> reply =
        client.post(
            Objects.requireNonNull(settings.urls().get(signal)),
            body,
            settings.encoding(),
            settings.compression(),
            plainBytes);
    return Otlp.receipt(
        signal,
        reply.body(),
        Encoding.ofContentType(reply.headers().firstValue("content-type").orElse("")),
        client.messages);
  }

  @Override
  public void close() {
    client.close();
  }
}
