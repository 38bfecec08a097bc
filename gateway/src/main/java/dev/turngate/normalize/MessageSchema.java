package dev.turngate.normalize;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks JSON text against the GenAI schema for messages, without decoding what they say. */
final class MessageSchema {
  /** Most SDKs start a list of messages or parts so, and one serializer writes the whole list. */
  private static final Pattern USUAL_START =
      Pattern.compile("\\[\\{(\"role\": ?\"\\w+\", ?\"parts\": ?\\[\\{)?\"type\": ?\"");

  private static final Pattern USUAL_OUTPUT_END =
      Pattern.compile("\"finish_reason\": ?\"\\w+\"}]$");
  private static final int SAMPLE_BYTES = 56;

  /** What a list is. */
  enum Form {
    PARTS,
    INPUT,
    OUTPUT
  }

  private MessageSchema() {}

  /**
   * Returns where the messages end that lack only a finish reason, or null if anything else is
   * wrong. A list that starts and ends in the usual way is not read further.
   */
  static @Nullable List<Integer> check(Slice json, Form form) {
    int sample = Math.min(SAMPLE_BYTES, json.length());
    String head = new String(json.array(), json.offset(), sample, ISO_8859_1);
    if (!head.isBlank() && !head.stripLeading().startsWith("[")) {
      return null; // The parser would throw, which takes far longer.
    }
    Matcher start = USUAL_START.matcher(head);
    String end =
        new String(json.array(), json.offset() + json.length() - sample, sample, ISO_8859_1);
    if (start.lookingAt()
        && (start.start(1) < 0) == (form == Form.PARTS)
        && (form == Form.OUTPUT ? USUAL_OUTPUT_END.matcher(end).find() : end.endsWith("}]"))) {
      return List.of();
    }
    try (JsonParser in =
        JsonToProto.JSON.createParser(json.array(), json.offset(), json.length())) {
      in.nextToken();
      var unfinished = new ArrayList<Integer>();
      return (form == Form.PARTS ? isParts(in) : isMessages(in, form, unfinished))
          ? unfinished
          : null;
    } catch (IOException e) {
      return null;
    }
  }

  private static boolean isMessages(JsonParser in, Form form, List<Integer> unfinished)
      throws IOException {
    boolean isList = in.isExpectedStartArrayToken();
    while (isList && in.nextToken() == JsonToken.START_OBJECT) {
      boolean hasRole = false;
      boolean hasParts = false;
      JsonToken reason = null;
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        JsonToken value = in.nextToken();
        hasRole |= name.equals("role") && value == JsonToken.VALUE_STRING;
        reason = name.equals("finish_reason") ? value : reason;
        if (name.equals("parts")) {
          hasParts = isParts(in);
          if (!hasParts) {
            return false;
          }
        }
        in.skipChildren();
      }
      if (!hasRole
          || !hasParts
          || (form == Form.OUTPUT && reason != null && reason != JsonToken.VALUE_STRING)) {
        return false;
      }
      if (form == Form.OUTPUT && reason == null) {
        unfinished.add((int) in.currentTokenLocation().getByteOffset());
      }
    }
    return isList && in.currentToken() == JsonToken.END_ARRAY;
  }

  private static boolean isParts(JsonParser in) throws IOException {
    boolean isList = in.isExpectedStartArrayToken();
    while (isList && in.nextToken() == JsonToken.START_OBJECT) {
      boolean hasType = false;
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        hasType |= in.nextToken() == JsonToken.VALUE_STRING && name.equals("type");
        in.skipChildren();
      }
      if (!hasType) {
        return false;
      }
    }
    return isList && in.currentToken() == JsonToken.END_ARRAY;
  }
}
