package dev.turngate.privacy;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.turngate.dialect.Dialects;
import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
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
    return finish(privacy.masks() ? masking.apply(request, signal) : request, signal);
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
    Slice sources = revision.sources().body().plain();
    derived.compare(
        FactsCodec.decode(revision.sources().facts()),
        sources,
        masking.apply(sources, Signal.TRACES));
    Slice sent = revision.body().plain();
    Slice masked = masking.apply(sent, Signal.TRACES);
    derived.compare(FactsCodec.decode(revision.facts()), sent, masked);
    return new Clean(
        finish(
            revision.summary().isAgentWork() ? derived.hideIn(sent, masked) : masked,
            Signal.TRACES),
        new FactScrubber(privacy, derived, blind));
  }

  /** Scrubs an attribute that is added to a scrubbed span. Returns null if it may not be added. */
  public @Nullable Attribute scrubAddition(Attribute added) {
    Attribute kept =
        masker.hides(added.key()) ? null : privacy.masks() ? masking.attribute(added) : added;
    for (Rewrite step : afterMasking) {
      kept = kept == null ? null : step.attribute(kept);
    }
    return kept;
  }

  /** Whether an attribute would be changed or dropped. */
  public boolean changes(String key, String value) {
    var attribute = new Attribute(key, Redaction.of(value));
    return !attribute.equals(scrubAddition(attribute));
  }

  private Slice finish(Slice masked, Signal signal) {
    Slice request = masked;
    for (Rewrite step : afterMasking) {
      request = step.apply(request, signal);
    }
    return request;
  }
}
