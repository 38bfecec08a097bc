package dev.turngate.normalize;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Iterables;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks JSON text against the GenAI schema for messages, without decoding what they say. */
final class MessageSchema {
  /** Most SDKs start a list of messages or parts so, and one serializer writes the whole list. */
  private static final List<Slice> PARTS_STARTS = spellings("[{'type': '%s", "");

  private static final List<Slice> MESSAGES_STARTS =
      spellings("[{'role': '%s', 'parts': [{'type': '", "user", "assistant", "system", "tool");
  private static final List<Slice> ENDS = spellings("%s}]", "");
  private static final List<Slice> OUTPUT_ENDS =
      spellings(
          "'finish_reason': '%s'}]", "stop", "tool_call", "tool_calls", "end_turn", "tool_use");

  /** What a list is. */
  enum Form {
    PARTS,
    INPUT,
    OUTPUT
  }

  private MessageSchema() {}

  /** Returns the JSON for each word, with and without spaces. */
  private static List<Slice> spellings(String template, String... words) {
    return Stream.of(words)
        .map(word -> template.formatted(word).replace('\'', '"'))
        .flatMap(json -> Stream.of(json.replace(" ", ""), json))
        .map(Slice::of)
        .toList();
  }

  /**
   * Returns where the messages end that lack only a finish reason, or null if anything else is
   * wrong. A list that starts and ends in the usual way is not read further.
   */
  static @Nullable List<Integer> check(Slice json, Form form) {
    if (isUsual(json, form)) {
      return List.of();
    }
    if (!startsAsList(json)) {
      return null; // The parser would throw, which takes far longer.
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

  private static boolean isUsual(Slice json, Form form) {
    return Iterables.any(form == Form.OUTPUT ? OUTPUT_ENDS : ENDS, json::endsWith)
        && Iterables.any(form == Form.PARTS ? PARTS_STARTS : MESSAGES_STARTS, json::startsWith);
  }

  private static boolean startsAsList(Slice json) {
    for (int at = json.offset(); at < json.offset() + json.length(); at++) {
      if (!Character.isWhitespace(json.array()[at])) {
        return json.array()[at] == '[';
      }
    }
    return false;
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
