package dev.turngate.otlp;

import com.google.protobuf.Descriptors.Descriptor;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceResponse;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceResponse;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import io.opentelemetry.proto.metrics.v1.Gauge;
import io.opentelemetry.proto.metrics.v1.Metric;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * The three kinds of telemetry. Their requests and replies have the same outline and field numbers,
 * so one codec serves all. Stored by position.
 */
public enum Signal {
  TRACES("spans"),
  LOGS("log.records"),
  METRICS("metric.points");

  private final String unit;

  Signal(String unit) {
    this.unit = unit;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** What it is counted in, as part of a metric's name. */
  public String unit() {
    return unit;
  }

  public String path() {
    return "/v1/" + label();
  }

  public MessageType request() {
    return MessageType.of(
        switch (this) {
          case TRACES -> ExportTraceServiceRequest.getDescriptor();
          case LOGS -> ExportLogsServiceRequest.getDescriptor();
          case METRICS -> ExportMetricsServiceRequest.getDescriptor();
        });
  }

  /** The name of the one list in its requests in JSON, such as {@code resourceSpans}. */
  public String jsonList() {
    return Objects.requireNonNull(request().field(Requests.RESOURCES)).descriptor().getJsonName();
  }

  public MessageType reply() {
    Descriptor reply =
        switch (this) {
          case TRACES -> ExportTraceServiceResponse.getDescriptor();
          case LOGS -> ExportLogsServiceResponse.getDescriptor();
          case METRICS -> ExportMetricsServiceResponse.getDescriptor();
        };
    return MessageType.of(reply);
  }

  /** How many of its {@link #unit} these are. A metric is one item with any number of points. */
  public int count(List<Item> items) {
    return this == METRICS ? items.stream().mapToInt(Signal::points).sum() : items.size();
  }

  private static int points(Item metric) {
    int points = 0;
    for (var in = new ProtoReader(metric.bytes()); in.next(); ) {
      var field = Metric.getDescriptor().findFieldByNumber(in.field());
      if (field != null && field.getRealContainingOneof() != null) {
        for (var data = new ProtoReader(in.bytes()); data.next(); ) {
          points += data.field() == Gauge.DATA_POINTS_FIELD_NUMBER ? 1 : 0;
        }
      }
    }
    return points;
  }
}
