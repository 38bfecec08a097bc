package dev.turngate.privacy;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Applies one {@link Privacy} to requests, and to the facts that the store keeps beside them. For
 * any thread.
 */
public final class Scrubber {
  /** What may leave. */
  public record Clean(Slice request, List<Facts> facts) {}

  /** Equal arguments keep equal digests, which can no longer be used to guess them. */
  private static final HashFunction BLIND =
      Hashing.sipHash24(new SecureRandom().nextLong(), new SecureRandom().nextLong());

  private final Privacy privacy;
  private final Masker masker;

  public Scrubber(Privacy privacy) {
    this.privacy = privacy;
    masker = new Masker(privacy);
  }

  public boolean changesNothing() {
    return privacy.equals(Privacy.NONE);
  }

  public Clean scrub(Signal signal, Slice request, List<Facts> facts) {
    Message message = parse(signal, request);
    var redaction = new Redaction(masker, privacy.maxValueBytes());
    if (!privacy.keys().isEmpty()) {
      redaction.noteHidden(message);
    }
    if (privacy.drop()) {
      message = new AllowList().apply(message);
    }
    return new Clean(
        Slice.of(redaction.apply(message).toByteArray()),
        facts.stream().map(each -> scrub(each, redaction)).toList());
  }

  private Facts scrub(Facts facts, Redaction redaction) {
    var words = new Facts.Words();
    for (Fact fact : Fact.values()) {
      String text = facts.get(fact);
      boolean dropped =
          privacy.drop()
              && fact != Fact.RUN
              && (fact == Fact.ERROR || text == null || !AllowList.isName(text));
      String kept = text == null || dropped ? null : redaction.derived(text);
      // Masked ids would all be one, and so would their sessions.
      boolean isId = fact == Fact.SESSION_ID || fact == Fact.TURN_ID;
      words.set(fact, isId && !Objects.equals(kept, text) ? null : kept);
    }
    Map<String, String> metadata = new TreeMap<>();
    if (!privacy.drop()) {
      facts
          .metadata()
          .forEach(
              (key, value) ->
                  metadata.put(
                      redaction.text(key),
                      masker.hides(key) ? Masker.MASK : redaction.derived(value)));
    }
    return facts.with(
        facts.type(),
        facts.usage(),
        metadata,
        words,
        facts.arguments() == 0 ? 0 : BLIND.hashInt(facts.arguments()).asInt() | 1);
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
