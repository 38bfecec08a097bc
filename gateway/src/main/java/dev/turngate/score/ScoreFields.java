package dev.turngate.score;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.Text;
import dev.turngate.otlp.TraceId;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads the members of a score in JSON. Each method throws {@link MalformedException} for a wrong
 * one.
 */
final class ScoreFields {
  private ScoreFields() {}

  /** Checks what every form has in common. {@code value} may be a number, a boolean or a label. */
  static Score score(
      @Nullable String id,
      JsonNode name,
      JsonNode value,
      JsonNode label,
      JsonNode comment,
      @Nullable String annotator,
      Score.Subject subject,
      long nowNanos) {
    String givenName = text(name, "name", Score.MAX_NAME_CHARS);
    if (givenName == null) {
      throw new MalformedException("a score needs a name");
    }
    if (!subject.isNamed()) {
      throw new MalformedException("a score needs the id of a trace, a span or a session");
    }
    Double number = value.isNumber() || value.isBoolean() ? Double.valueOf(value.asDouble()) : null;
    if (number != null && !Score.isValue(number)) {
      throw new MalformedException("value must be a finite number of at most 15 digits");
    }
    var score =
        new Score(
            id == null ? UUID.randomUUID().toString() : id,
            givenName,
            number,
            text(
                isAbsent(label) && !value.isNumber() ? value : label,
                "label",
                Score.MAX_NAME_CHARS),
            text(comment, "comment", Score.MAX_COMMENT_CHARS),
            annotator,
            subject,
            nowNanos);
    if (number == null && score.label() == null && score.comment() == null) {
      throw new MalformedException("a score needs a value, a label or a comment");
    }
    return score;
  }

  private static boolean isAbsent(JsonNode member) {
    return member.isMissingNode() || member.isNull();
  }

  /** Returns null for a member that is absent or empty. */
  static @Nullable String text(JsonNode member, String name, int maxChars) {
    String text = isAbsent(member) ? "" : Trees.text(member);
    if (text.length() > maxChars) {
      throw new MalformedException(name + " is over " + maxChars + " characters");
    }
    return text.isEmpty() ? null : Text.clean(text);
  }

  static @Nullable String id(JsonNode object, String name) {
    return text(object.path(name), name, Score.MAX_NAME_CHARS);
  }

  /** A session counts only where no trace or span is named. */
  static Score.Subject subject(JsonNode object, String trace, String span, String session) {
    var call = new Score.Subject(traceId(object, trace), spanId(object, span), null, null);
    return call.isNamed()
        ? call
        : new Score.Subject(
            TraceId.INVALID, 0, text(object.path(session), session, Score.MAX_SESSION_CHARS), null);
  }

  /** The id may be written as a UUID, or as OpenAI's Agents SDK and MLflow write it. */
  static TraceId traceId(JsonNode object, String name) {
    return TraceId.of(hex(object, name, TraceId.BYTES));
  }

  private static long spanId(JsonNode object, String name) {
    return SpanId.of(hex(object, name, SpanId.BYTES));
  }

  private static Slice hex(JsonNode object, String name, int bytes) {
    String id = id(object, name);
    String digits = id == null ? "" : id.strip().replaceAll("^(trace_|tr-|0x)|-", "");
    if (id != null && !digits.matches("\\p{XDigit}{" + 2 * bytes + "}")) {
      throw new MalformedException(name + " must be " + 2 * bytes + " hex digits");
    }
    return Slice.of(HexFormat.of().parseHex(digits));
  }

  static List<JsonNode> oneOrMany(JsonNode body) {
    return body.isArray() ? body.valueStream().toList() : List.of(body);
  }
}
