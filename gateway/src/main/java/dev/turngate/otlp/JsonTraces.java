package dev.turngate.otlp;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;

/**
 * Finds OTLP's list of resources wherever it is in some JSON: at the top, in a page of traces, or
 * in a wrapper.
 */
final class JsonTraces {
  private static final List<Signal> SIGNALS = List.of(Signal.TRACES, Signal.LOGS);

  /** Reads one element of a list. */
  private interface Element {
    void read(MessageType.Field list) throws IOException, InterruptedException;
  }

  private final JsonParser in;
  private final Regrouper out;

  private JsonTraces(JsonParser in, Regrouper out) {
    this.in = in;
    this.out = out;
  }

  private static MessageType members(MessageType type, int field) {
    return Objects.requireNonNull(Objects.requireNonNull(type.field(field)).message());
  }

  static void read(InputStream json, Regrouper out) throws IOException, InterruptedException {
    try (JsonParser in = JsonToProto.JSON.createParser(json)) {
      var reader = new JsonTraces(in, out);
      while (in.nextToken() != null) {
        for (Signal signal : SIGNALS) {
          if (in.isExpectedStartArrayToken()
              && in.currentName() != null
              && signal.request().field(in.currentName()) != null) {
            reader.resources(signal);
          }
        }
      }
    }
  }

  private void resources(Signal signal) throws IOException, InterruptedException {
    MessageType resource = members(signal.request(), Requests.RESOURCES);
    MessageType scope = members(resource, Requests.SCOPES);
    out.switchTo(signal);
    while (in.nextToken() != JsonToken.END_ARRAY) {
      group(resource, out.resource(), scopes -> group(scope, out.beginScope(), this::span));
      out.endResource();
    }
  }

  private void span(MessageType.Field spans) throws IOException, InterruptedException {
    var field = new ProtoWriter(1024);
    JsonToProto.field(in, spans, 2, field);
    out.add(new Fields(field.slice(), spans.number()).bytes(spans.number()));
  }

  /** A resource's or scope's group has one list, and its other fields are its header. */
  private void group(MessageType type, ProtoWriter header, Element element)
      throws IOException, InterruptedException {
    if (!in.isExpectedStartObjectToken()) {
      in.skipChildren();
      return;
    }
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      MessageType.Field field = type.field(name);
      if (in.nextToken() == JsonToken.VALUE_NULL || field == null) {
        in.skipChildren();
      } else if (!field.repeated()) {
        JsonToProto.field(in, field, 1, header);
      } else if (!in.isExpectedStartArrayToken()) {
        throw new MalformedException(
            "invalid OTLP JSON at line "
                + in.currentLocation().getLineNr()
                + ": "
                + name
                + " must be an array");
      } else {
        while (in.nextToken() != JsonToken.END_ARRAY) {
          if (!in.hasToken(JsonToken.VALUE_NULL)) {
            element.read(field);
          }
        }
      }
    }
  }
}
