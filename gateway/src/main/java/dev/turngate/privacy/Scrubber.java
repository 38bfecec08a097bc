package dev.turngate.privacy;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import dev.turngate.dialect.Dialects;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies one {@link Privacy}: it masks, then drops content, then trims. A cut before masking could
 * leave half a secret that no pattern knows. Any thread may use it.
 */
public final class Scrubber {
  /** A revision's spans as they may leave, and the way to get the same for its facts. */
  public record Clean(Slice request, FactScrubber facts) {}

  private final Privacy privacy;
  private final Masker masker;
  private final Rewrite masking;
  private final List<Rewrite> afterMasking = new ArrayList<>();

  public Scrubber(Privacy privacy) {
    this.privacy = privacy;
    masker = new Masker(privacy);
    masking = Redaction.masking(masker);
    if (privacy.drop()) {
      afterMasking.add(new AllowList(privacy.keep()));
    }
    if (privacy.maxValueBytes() < Privacy.NONE.maxValueBytes()) {
      afterMasking.add(Redaction.trimming(privacy.maxValueBytes()));
    }
  }

  public boolean changesNothing() {
    return !privacy.masks() && afterMasking.isEmpty();
  }

  public Privacy privacy() {
    return privacy;
  }

  /** Scrubs items that the gateway has derived nothing from. */
  public Slice scrub(Signal signal, Slice request) {
    if (changesNothing()) {
      return request;
    }
    Message message = parse(signal, request);
    return finish(privacy.masks() ? masking.apply(message) : message);
  }

  /**
   * {@code secret} keys the digests in the facts. It must stay the same for as long as a turn can
   * be amended.
   */
  public Clean scrub(Revision revision, Dialects dialects, Slice secret) {
    ByteBuffer key = secret.sha256().buffer();
    HashFunction blind = Hashing.sipHash24(key.getLong(), key.getLong());
    if (!privacy.masks()) {
      return new Clean(
          scrub(Signal.TRACES, revision.body().plain()), new FactScrubber(privacy, null, blind));
    }
    var derived = new DerivedValues(masker, dialects, revision.key().traceId());
    var sources =
        (ExportTraceServiceRequest) parse(Signal.TRACES, revision.sources().body().plain());
    derived.compare(
        FactsCodec.decode(revision.sources().facts()),
        sources,
        (ExportTraceServiceRequest) masking.apply(sources));
    var sent = (ExportTraceServiceRequest) parse(Signal.TRACES, revision.body().plain());
    var masked = (ExportTraceServiceRequest) masking.apply(sent);
    derived.compare(FactsCodec.decode(revision.facts()), sent, masked);
    return new Clean(
        finish(revision.summary().isAgentWork() ? derived.hideIn(sent, masked) : masked),
        new FactScrubber(privacy, derived, blind));
  }

  /**
   * Scrubs an encoded attribute that is added to a scrubbed span. Returns null if it may not be
   * added.
   */
  public @Nullable Slice scrubAddition(Slice attribute) {
    KeyValue added;
    try {
      added = KeyValue.parseFrom(attribute.buffer());
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("the gateway wrote it", e);
    }
    KeyValue kept =
        masker.hides(added.getKey()) ? null : privacy.masks() ? masking.attribute(added) : added;
    for (Rewrite step : afterMasking) {
      kept = kept == null ? null : step.attribute(kept);
    }
    return kept == null ? null : Slice.of(kept.toByteArray());
  }

  /** Whether an attribute would be changed or dropped. */
  public boolean changes(String key, String value) {
    Slice attribute =
        Slice.of(
            KeyValue.newBuilder().setKey(key).setValue(Redaction.of(value)).build().toByteArray());
    return !attribute.equals(scrubAddition(attribute));
  }

  private Slice finish(Message masked) {
    Message message = masked;
    for (Rewrite step : afterMasking) {
      message = step.apply(message);
    }
    return Slice.of(message.toByteArray());
  }

  private static Message parse(Signal signal, Slice request) {
    try {
      return switch (signal) {
        case TRACES -> ExportTraceServiceRequest.parseFrom(request.buffer());
        case LOGS -> ExportLogsServiceRequest.parseFrom(request.buffer());
        case METRICS -> ExportMetricsServiceRequest.parseFrom(request.buffer());
      };
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("requests are checked on arrival", e);
    }
  }
}
