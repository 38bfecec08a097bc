package dev.turngate.otlp;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/**
 * Writes the items of many requests as one JSON document. It has no {@code close}: after an error,
 * that would complete the JSON and hide the error.
 */
public final class JsonRequest {
  private final JsonGenerator out;
  private Signal signal;

  /** The document has this signal's list, even if nothing is added to it. */
  public JsonRequest(OutputStream stream, Signal first) throws IOException {
    out =
        JsonToProto.JSON
            .createGenerator(stream)
            .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
    signal = first;
    out.writeStartObject();
    out.writeArrayFieldStart(first.jsonList());
  }

  /** All requests of one signal must be added before those of the next. */
  public void add(Signal of, Slice request) throws IOException {
    if (of != signal) {
      out.writeEndArray();
      out.writeArrayFieldStart(of.jsonList());
      signal = of;
    }
    ProtoToJson.writeResources(request, of.request(), out);
  }

  public void finish() throws IOException {
    finish(Map.of());
  }

  /** Ends the document with further members, which readers of OTLP ignore. */
  public void finish(Map<String, String> members) throws IOException {
    out.writeEndArray();
    for (var member : members.entrySet()) {
      out.writeStringField(member.getKey(), member.getValue());
    }
    out.writeEndObject();
    out.flush();
  }
}
