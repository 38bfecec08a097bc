package dev.turngate.dialect;

import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Langfuse SDKs. */
final class Langfuse implements Dialect {
  static final Key METADATA = Key.of("langfuse.observation.metadata.");
  static final Key TRACE_METADATA = Key.of("langfuse.trace.metadata.");

  private static final Key TYPE = Key.of("langfuse.observation.type");
  private static final Key MODEL = Key.of("langfuse.observation.model.name");
  private static final Key USAGE = Key.of("langfuse.observation.usage_details");
  private static final Key LEVEL = Key.of("langfuse.observation.level");
  private static final Key STATUS_MESSAGE = Key.of("langfuse.observation.status_message");
  private static final Key SESSION = Key.of("langfuse.session.id");
  static final Key RELEASE = Key.of("langfuse.release");
  static final Key ENVIRONMENT = Key.of("langfuse.environment");
  private static final Key USER = Key.of("langfuse.user.id");

  @Override
  public void read(Reading span) {
    span.session(SESSION);
    span.user(span.text(USER));
    String type = span.text(TYPE);
    if (type == null) {
      return;
    }
    span.type(
        switch (type) {
          case "generation" -> SpanType.GENERATION;
          case "tool" -> SpanType.TOOL;
          case "embedding" -> SpanType.OTHER;
          default -> typeOfChain(span, type.equals("agent"));
        });
    if (span.is(SpanType.GENERATION)) {
      span.read(Fact.MODEL, MODEL);
      span.usage(usage(span.json(USAGE)));
      if (UsageObjects.isFromCache(span.json(USAGE))) {
        span.answeredFromCache();
      }
    }
    span.nameAfterSpan();
    span.metadata(Metadata.RELEASE, span.text(RELEASE));
    span.metadata(Metadata.ENVIRONMENT, span.text(ENVIRONMENT));
    span.attributes()
        .forEachUnder(TRACE_METADATA, (key, value) -> span.metadata(key, Json.unquoted(value)));
    if ("ERROR".equals(span.text(LEVEL))) {
      span.fail(span.text(STATUS_MESSAGE));
    }
  }

  /** A plain span may be one that another instrumentation has typed. */
  private static @Nullable SpanType typeOfChain(Reading span, boolean calledAgent) {
    SpanType type = LangChain.typeOfChain(span, calledAgent);
    return type == SpanType.OTHER && !calledAgent ? null : type;
  }

  /**
   * Langfuse's buckets do not overlap: {@code input} is what {@code input_cache_read} and its like
   * leave.
   */
  private static Usage usage(JsonNode buckets) {
    if (!buckets.has("input") && !buckets.has("output")) {
      return UsageObjects.standard(buckets);
    }
    long input = Usage.UNKNOWN;
    long output = Usage.UNKNOWN;
    for (var bucket : buckets.properties()) {
      // A service tier's own bucket repeats the others.
      long count =
          bucket.getKey().endsWith("_priority") || bucket.getKey().endsWith("_flex")
              ? Usage.UNKNOWN
              : bucket.getValue().asLong(Usage.UNKNOWN);
      if (bucket.getKey().contains("input")) {
        input = Usage.add(input, count);
      } else if (bucket.getKey().contains("output")) {
        output = Usage.add(output, count);
      }
    }
    long plainInput = Json.count(buckets, "input");
    long plainOutput = Json.count(buckets, "output");
    boolean overlap = plainInput + plainOutput == Json.count(buckets, "total");
    return Usage.of(
        overlap ? plainInput : input,
        overlap ? plainOutput : output,
        Math.max(UsageObjects.named(buckets, "cache_read"), UsageObjects.named(buckets, "cached")),
        UsageObjects.cacheWrites(buckets),
        UsageObjects.named(buckets, "reasoning"));
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("langfuse.observation.input"),
        input("langfuse.trace.input"),
        output("langfuse.observation.output"),
        output("langfuse.trace.output"));
  }
}
