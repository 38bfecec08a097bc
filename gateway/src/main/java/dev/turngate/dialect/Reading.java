package dev.turngate.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One span as the dialects read it, one after another. The first to state a fact decides it, so a
 * dialect says only what it knows better than those after it. Null and empty state nothing.
 */
public final class Reading {
  /** A name is copied to every span below its own, so it must stay small. */
  private static final int MAX_CHARS = 512;

  private final SpanView span;
  private final Facts.Words words = new Facts.Words();
  private long absent;
  private @Nullable SpanType type;
  private Usage usage = Usage.NONE;
  private @Nullable Coverage coverage;
  private boolean failed;

  Reading(SpanView span) {
    this.span = span;
  }

  SpanView span() {
    return span;
  }

  Attributes attributes() {
    return span.attributes();
  }

  @Nullable String text(Key key) {
    return span.attributes().text(key);
  }

  void type(@Nullable SpanType stated) {
    if (type == null) {
      type = stated;
    }
  }

  boolean is(SpanType wanted) {
    return type == wanted;
  }

  /** Whether a dialect has taken the span for an agent, a generation or a tool. */
  boolean isStep() {
    return type != null && type != SpanType.OTHER;
  }

  @Nullable String get(Fact fact) {
    return words.get(fact);
  }

  void set(Fact fact, @Nullable String value) {
    if (value != null && !value.isEmpty() && isOpen(fact)) {
      words.set(fact, Text.clean(shortened(value, fact)));
    }
  }

  /** Takes the fact from the first of these attributes that has a value. */
  void read(Fact fact, Key... keys) {
    for (int i = 0; i < keys.length && isOpen(fact); i++) {
      set(fact, text(keys[i]));
    }
  }

  /** Decides that the span does not have the fact, whatever placeholder it carries. */
  @SuppressWarnings("EnumOrdinal")
  void lacks(Fact fact) {
    absent |= 1L << fact.ordinal();
  }

  @SuppressWarnings("EnumOrdinal")
  private boolean isOpen(Fact fact) {
    return words.get(fact) == null && (absent & 1L << fact.ordinal()) == 0;
  }

  /** Ids that differ only after the cut must stay different. */
  private static String shortened(String value, Fact fact) {
    if (value.length() <= MAX_CHARS) {
      return value;
    }
    String mark = fact == Fact.ERROR ? "…" : "…" + UUID.nameUUIDFromBytes(value.getBytes(UTF_8));
    return Text.head(value, MAX_CHARS - mark.length()) + mark;
  }

  void usage(Usage stated) {
    if (!usage.isKnown()) {
      usage = stated;
    }
  }

  void coverage(Coverage stated) {
    if (coverage == null) {
      coverage = stated;
    }
  }

  void fail(@Nullable String cause) {
    failed = true;
    set(Fact.ERROR, cause);
  }

  Facts facts() {
    var envelope = span.item().envelope();
    set(Fact.SERVICE, envelope.service());
    // Times are unsigned on the wire, may be missing, and may run backwards.
    long end = Math.max(0, span.endNanos());
    long start = span.startNanos() > 0 ? span.startNanos() : end;
    return new Facts(
        span.spanId(),
        span.parentId(),
        span.hasRemoteParent(),
        start,
        Math.max(start, end),
        envelope.service().hashCode() * 31 + envelope.scopeName().hashCode(),
        span.item().bytes().length(),
        span.item().digest(),
        Objects.requireNonNullElse(type, SpanType.OTHER),
        failed,
        usage,
        Objects.requireNonNullElse(coverage, is(SpanType.AGENT) ? Coverage.OWN : Coverage.CALL),
        words);
  }
}
