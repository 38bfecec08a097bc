package dev.turngate.otlp;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Writes the spans of many requests as one in JSON. It has no {@code close}: after an error, that
 * would complete the JSON and hide it.
 */
public final class JsonRequest {
  private final JsonGenerator out;

  public JsonRequest(OutputStream stream) throws IOException {
    out = JsonToProto.JSON.createGenerator(stream);
    out.writeStartObject();
    out.writeArrayFieldStart("resourceSpans");
  }

  public void add(Slice request) throws IOException {
    ProtoToJson.writeResources(request, Signal.TRACES.request(), out);
  }

  public void finish() throws IOException {
    out.writeEndArray();
    out.writeEndObject();
    out.flush();
  }
}
