package dev.turngate.receive;

import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import io.opentelemetry.proto.collector.trace.v1.ExportTracePartialSuccess;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;

/** Tells a sender that its request is durable, but for what will never be kept, and why. */
record Ack(int accepted, int rejected, String message, String cause) {
  /** {@code cause} is the message without what differs from request to request. */
  Ack(int accepted, int rejected, String cause) {
    this(accepted, rejected, cause, cause);
  }

  /** The export response of any signal. */
  Slice encode() {
    var out = new ProtoWriter(0);
    if (rejected > 0) {
      long partial = out.begin(ExportTraceServiceResponse.PARTIAL_SUCCESS_FIELD_NUMBER);
      out.varint(ExportTracePartialSuccess.REJECTED_SPANS_FIELD_NUMBER, rejected);
      out.text(ExportTracePartialSuccess.ERROR_MESSAGE_FIELD_NUMBER, message).end(partial);
    }
    return out.slice();
  }
}
