package dev.turngate.receive;

import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.MessageType;
import dev.turngate.otlp.ProtoWriter;
import io.opentelemetry.proto.collector.trace.v1.ExportTracePartialSuccess;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;

/** Tells a sender that its request is durable, but for what can never be accepted. */
record Ack(int rejected, String message) {
  byte[] encode(Encoding encoding) {
    var out = new ProtoWriter(0);
    if (rejected > 0) {
      long partial = out.begin(ExportTraceServiceResponse.PARTIAL_SUCCESS_FIELD_NUMBER);
      out.varint(ExportTracePartialSuccess.REJECTED_SPANS_FIELD_NUMBER, rejected);
      out.text(ExportTracePartialSuccess.ERROR_MESSAGE_FIELD_NUMBER, message).end(partial);
    }
    return encoding.encode(out.slice(), MessageType.TRACES_REPLY).copy();
  }
}
