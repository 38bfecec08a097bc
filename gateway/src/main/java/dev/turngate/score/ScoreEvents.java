package dev.turngate.score;

import dev.turngate.content.Events;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.otlp.TraceId;
import dev.turngate.otlp.Value;
import io.opentelemetry.proto.logs.v1.LogRecord;
import io.opentelemetry.proto.trace.v1.Span;
import org.jspecify.annotations.Nullable;

/** Scores travel through the gateway as OpenTelemetry's log event for an evaluation. */
public final class ScoreEvents {
  private static final String EVENT = "gen_ai.evaluation.result";
  private static final Slice EVENT_BYTES = Slice.of(EVENT);
  private static final Key EVENT_NAME = Key.of("event.name");
  private static final Key NAME = Key.of("gen_ai.evaluation.name");
  private static final Key VALUE = Key.of("gen_ai.evaluation.score.value");
  private static final Key LABEL = Key.of("gen_ai.evaluation.score.label");
  private static final Key COMMENT = Key.of("gen_ai.evaluation.explanation");
  private static final Key RESPONSE_ID = Key.of("gen_ai.response.id");
  private static final Key SESSION_ID = Key.of("session.id");
  private static final Key CONVERSATION_ID = Key.of("gen_ai.conversation.id");
  private static final Key ID = Key.of("turngate.score.id");
  private static final Key ANNOTATOR = Key.of("turngate.score.annotator");
  private static final Key OF_SESSION = Key.of("turngate.score.of_session");
  private static final int ATTRIBUTES = LogRecord.ATTRIBUTES_FIELD_NUMBER;
  private static final Envelope OWN = Envelope.of("turngate", "turngate.scores");

  private ScoreEvents() {}

  /** Returns null unless the log record is a score that says what it judges. */
  public static @Nullable Score read(Item log) {
    var attributes = Attributes.of(log.bytes(), ATTRIBUTES);
    String name = attributes.text(NAME);
    if (name == null) {
      return null;
    }
    var fields = new Fields(log.bytes(), LogRecord.EVENT_NAME_FIELD_NUMBER);
    Score.Subject subject = subject(fields, attributes);
    if (!subject.isNamed()
        || !(EVENT.equals(fields.text(LogRecord.EVENT_NAME_FIELD_NUMBER))
            || EVENT.equals(attributes.text(EVENT_NAME)))) {
      return null;
    }
    String id = attributes.text(ID);
    Value value = attributes.get(VALUE);
    return new Score(
        // Ids that a route has masked would all be equal, and their scores would become one.
        id == null || id.length() > Score.MAX_NAME_CHARS || id.contains("[REDACTED]")
            ? Score.idFrom(log.bytes())
            : id,
        Text.head(name, Score.MAX_NAME_CHARS),
        value != null && Score.isValue(value.amount()) ? Double.valueOf(value.amount()) : null,
        head(attributes.text(LABEL), Score.MAX_NAME_CHARS),
        head(attributes.text(COMMENT), Score.MAX_COMMENT_CHARS),
        head(attributes.text(ANNOTATOR), Score.MAX_NAME_CHARS),
        subject,
        Events.timeOf(log));
  }

  private static Score.Subject subject(Fields fields, Attributes attributes) {
    var call =
        new Score.Subject(
            TraceId.of(fields.bytes(LogRecord.TRACE_ID_FIELD_NUMBER)),
            SpanId.of(fields.bytes(LogRecord.SPAN_ID_FIELD_NUMBER)),
            null,
            head(attributes.text(RESPONSE_ID), Score.MAX_NAME_CHARS));
    return call.isNamed() && !attributes.has(OF_SESSION)
        ? call
        : new Score.Subject(
            call.traceId(),
            0,
            head(
                attributes.text(attributes.has(SESSION_ID) ? SESSION_ID : CONVERSATION_ID),
                Score.MAX_SESSION_CHARS),
            null);
  }

  private static @Nullable String head(@Nullable String text, int maxChars) {
    return text == null ? null : Text.head(text, maxChars);
  }

  public static Item write(Score score) {
    Score.Subject subject = score.subject();
    var out = event(subject.traceId(), subject.spanId(), score.timeNanos());
    Attributes.write(out, ATTRIBUTES, ID, score.id());
    Attributes.write(out, ATTRIBUTES, NAME, score.name());
    if (score.value() != null) {
      Attributes.write(out, ATTRIBUTES, VALUE, score.value().doubleValue());
    }
    Attributes.write(out, ATTRIBUTES, LABEL, score.label());
    Attributes.write(out, ATTRIBUTES, COMMENT, score.comment());
    Attributes.write(out, ATTRIBUTES, ANNOTATOR, score.annotator());
    Attributes.write(out, ATTRIBUTES, RESPONSE_ID, subject.responseId());
    if (subject.sessionId() != null) {
      Attributes.write(out, ATTRIBUTES, SESSION_ID, subject.sessionId());
      Attributes.write(out, ATTRIBUTES, OF_SESSION, true);
    }
    return new Item(OWN, out.slice());
  }

  private static ProtoWriter event(TraceId traceId, long spanId, long timeNanos) {
    var out =
        new ProtoWriter(256)
            .fixed64(LogRecord.TIME_UNIX_NANO_FIELD_NUMBER, timeNanos)
            .text(LogRecord.EVENT_NAME_FIELD_NUMBER, EVENT);
    if (!traceId.equals(TraceId.INVALID)) {
      out.bytes(LogRecord.TRACE_ID_FIELD_NUMBER, traceId.bytes());
    }
    return spanId == 0 ? out : out.bytes(LogRecord.SPAN_ID_FIELD_NUMBER, SpanId.bytes(spanId));
  }

  /** Returns the log record with the id of its score, which privacy could otherwise change. */
  public static Item withId(Item log, Score score) {
    if (idOf(log) != null) {
      return log;
    }
    var out = new ProtoWriter(log.bytes().length() + 64).raw(log.bytes());
    Attributes.write(out, ATTRIBUTES, ID, score.id());
    return new Item(log.envelope(), out.slice());
  }

  /** Every score that has passed the receiver has an id, so null means that the log is no score. */
  public static @Nullable String idOf(Item log) {
    return Attributes.of(log.bytes(), ATTRIBUTES).text(ID);
  }

  /** Whether an encoded event of a span is an evaluation, which is how older SDKs send one. */
  public static boolean isEvaluation(Slice spanEvent) {
    return new Fields(spanEvent, Span.Event.NAME_FIELD_NUMBER)
        .bytes(Span.Event.NAME_FIELD_NUMBER)
        .equals(EVENT_BYTES);
  }

  /** Returns such an event as a log record. */
  public static Item ofSpanEvent(SpanView span, Slice spanEvent) {
    var out =
        event(
            span.traceId(),
            span.spanId(),
            new Fields(spanEvent, Span.Event.TIME_UNIX_NANO_FIELD_NUMBER)
                .number(Span.Event.TIME_UNIX_NANO_FIELD_NUMBER));
    for (var in = new ProtoReader(spanEvent); in.next(); ) {
      if (in.field() == Span.Event.ATTRIBUTES_FIELD_NUMBER) {
        out.bytes(ATTRIBUTES, in.bytes());
      }
    }
    return new Item(span.item().envelope(), out.slice());
  }
}
