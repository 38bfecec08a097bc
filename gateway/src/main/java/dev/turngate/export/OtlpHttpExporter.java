package dev.turngate.export;

import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Parcel;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends turns to a provider or a Collector over OTLP/HTTP. */
public final class OtlpHttpExporter implements Exporter {
  /** Where to send each signal that it takes, and how. */
  public record Settings(
      Map<Signal, URI> urls,
      Map<String, String> headers,
      Encoding encoding,
      Compression compression,
      Duration timeout,
      int concurrency,
      @Nullable URI proxy,
      @Nullable Path caFile) {
    @Override
    public String toString() {
      return "an OTLP destination"; // Its URLs and headers hold keys.
    }
  }

  /** Before compression. It is within the limit of every provider we know. */
  private static final int MAX_REQUEST_BYTES = 3_000_000;

  private final Settings settings;
  private final OtlpHttpClient client;

  public OtlpHttpExporter(Settings settings, Clock clock) throws IOException {
    this.settings = settings;

    this.client = new OtlpHttpClient(settings, clock);
  }

  @Override
  public Set<Signal> signals() {
    return settings.urls().keySet();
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
    return batch -> send(signal, batch);
  }

  private Receipt send(Signal signal, List<Parcel> batch) throws IOException, InterruptedException {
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
  private static Slice joinFrames(List<Parcel> batch) {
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
