package dev.turngate.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.store.Page;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.List;

/** Streams a page of traces, holding one chunk of one turn at a time. */
final class TracePage {
  /** A page ends with the trace that takes its spans past this. */
  private static final int ENOUGH_BYTES = 8 << 20;

  private static final ObjectMapper JSON = new ObjectMapper();

  private TracePage() {}

  static void write(Page<StoredTurn> page, StoreReader store, OutputStream stream)
      throws IOException, SQLException {
    // Not closed: after an error, closing would complete the JSON and hide it.
    JsonGenerator out = JSON.createGenerator(stream);
    out.disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
    out.writeStartObject();
    out.writeStringField("object", "list");
    out.writeArrayFieldStart("data");
    List<StoredTurn> turns = page.rows();
    int count = 0;
    for (long bytes = 0; count < turns.size() && bytes < ENOUGH_BYTES; count++) {
      bytes += writeTrace(turns.get(count), store, out);
    }
    out.writeEndArray();
    out.writeStringField("first_id", count == 0 ? null : turns.get(0).summary().turnId());
    out.writeStringField("last_id", count == 0 ? null : turns.get(count - 1).summary().turnId());
    out.writeBooleanField("has_more", page.hasMore() || count < turns.size());
    out.writeEndObject();
    out.flush();
  }

  private static long writeTrace(StoredTurn turn, StoreReader store, JsonGenerator out)
      throws IOException, SQLException {
    out.writeStartObject();
    for (var field : Shapes.trace(turn.summary()).properties()) {
      out.writeObjectField(field.getKey(), field.getValue());
    }
    out.writeObjectFieldStart("otlp");
    out.writeArrayFieldStart("resourceSpans");
    long bytes = 0;
    StoredSpans chunks = store.spans(turn);
    for (List<Item> spans = chunks.next(); spans != null; spans = chunks.next()) {
      var request = Requests.encode(spans);
      ProtoToJson.writeResources(request, Signal.TRACES.request(), out);
      bytes += request.length();
    }
    out.writeEndArray();
    out.writeEndObject();
    out.writeEndObject();
    return bytes;
  }
}
