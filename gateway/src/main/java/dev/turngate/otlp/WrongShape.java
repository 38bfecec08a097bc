package dev.turngate.otlp;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Refuses a request that holds something, but nothing that OTLP knows. Decoders skip unknown
 * fields, so it would otherwise pass as an empty request, and its sender would never learn that
 * nothing was kept.
 */
public final class WrongShape {
  /** A request, a resource's group and a scope's group lie above the items. */
  private static final int LEVELS_ABOVE_ITEMS = 3;

  private WrongShape() {}

  /** Throws {@link MalformedException} if the message has fields, but no list of resources. */
  public static void checkProtobuf(Slice request, Signal signal) {
    for (var in = new ProtoReader(request); in.next(); ) {
      if (in.field() == Requests.RESOURCES) {
        return;
      }
    }
    if (request.length() > 0) {
      throw new MalformedException(
          "the body is protobuf, but not an OTLP export request for " + signal.label());
    }
  }

  /**
   * Throws {@link MalformedException} if the JSON gave no item, and has a member that was skipped.
   */
  public static void checkJson(Slice json, Slice converted, Signal signal) {
    if (hasItem(converted, LEVELS_ABOVE_ITEMS)) {
      return;
    }
    Slice text = Text.clean(json);
    try (JsonParser in =
        JsonToProto.JSON.createParser(text.array(), text.offset(), text.length())) {
      while (in.nextToken() != null) {
        checkMembers(in, signal.request(), LEVELS_ABOVE_ITEMS, signal);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean hasItem(Slice message, int levels) {
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() == (levels == LEVELS_ABOVE_ITEMS ? Requests.RESOURCES : Requests.ITEMS)
          && (levels == 1 || hasItem(in.bytes(), levels - 1))) {
        return true;
      }
    }
    return false;
  }

  private static void checkMembers(JsonParser in, MessageType type, int levels, Signal signal)
      throws IOException {
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      MessageType.Field field = type.field(name);
      JsonToken value = in.nextToken();
      if (field == null && value != JsonToken.VALUE_NULL) {
        throw new MalformedException(explain(name, signal));
      }
      if (field != null
          && field.message() != null
          && value == JsonToken.START_ARRAY
          && levels > 1) {
        while (in.nextToken() != JsonToken.END_ARRAY) {
          if (in.isExpectedStartObjectToken()) {
            checkMembers(in, field.message(), levels - 1, signal);
          }
        }
      }
      in.skipChildren();
    }
  }

  private static String explain(String member, Signal signal) {
    for (Signal other : Signal.values()) {
      if (other != signal && other.request().field(member) != null) {
        return "the body has " + other.jsonList() + ", which go to " + other.path();
      }
    }
    if (member.equals("data") && signal == Signal.TRACES) {
      return "the body has \"data\", as the OpenAI Agents SDK's does, which goes to /v1/traces/ingest";
    }
    return "the body is JSON, but not OTLP: it has \""
        + Text.head(member, 40)
        + "\" and nothing under "
        + switch (signal) {
          case TRACES -> "resourceSpans[].scopeSpans[].spans[]";
          case LOGS -> "resourceLogs[].scopeLogs[].logRecords[]";
          case METRICS -> "resourceMetrics[].scopeMetrics[].metrics[]";
        };
  }
}
