package dev.turngate.exporters;

import dev.turngate.export.ExportRefusedException;
import dev.turngate.export.Exporter;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.score.ScoreApi;
import dev.turngate.turn.ExportRecord;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Sends turns to a provider or a Collector over OTLP/HTTP. */
final class OtlpHttpExporter implements Exporter {

  /** This size, before compression, is within the limit of every provider we know. */
  private static final int MAX_REQUEST_BYTES = 3_000_000;

  private final OtlpHttpSettings settings;
  private final OtlpHttpClient client;

  OtlpHttpExporter(OtlpHttpSettings settings, Clock clock) throws IOException {
    this.settings = settings;

    this.client = new OtlpHttpClient(settings, clock);
  }

  @Override
  public int concurrency() {
    return settings.concurrency();
  }

  /** JSON is up to twice the size as a rule. A batch that grows more is split. */
  @Override
  public int batchBytes() {
    return settings.encoding() == Encoding.JSON ? MAX_REQUEST_BYTES / 2 : MAX_REQUEST_BYTES;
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
    long plainBytes = batch.stream().mapToLong(record -> record.body().plainBytes()).sum();
    if (settings.compression() == Compression.ZSTD_FRAMES
        && settings.encoding() == Encoding.PROTO
        && plainBytes <= MAX_REQUEST_BYTES) {
      return client.post(signal, joinFrames(batch), plainBytes);
    }
    var items = new ArrayList<Item>();
    batch.forEach(record -> Requests.forEach(record.body().plain(), items::add));
    Slice encoded = settings.encoding().encode(Requests.encode(items), signal.request());
    if (encoded.length() > MAX_REQUEST_BYTES && items.size() > 1) {
      throw new ExportRefusedException(
          ExportRefusedException.Kind.TOO_LARGE, "a request would be over 3 MB");
    }
    return client.post(signal, settings.compression().apply(encoded), encoded.length());
  }

  /** Frames in a row are one zstd stream, and requests in a row are one request. */
  private static Slice joinFrames(List<ExportRecord> batch) {
    var frames =
        new ProtoWriter(batch.stream().mapToInt(record -> record.body().frame().length()).sum());
    batch.forEach(record -> frames.raw(record.body().frame()));
    return frames.slice();
  }

  @Override
  public void close() {
    client.close();
  }
}
