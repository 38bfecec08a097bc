package dev.turngate.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.turngate.otlp.Slice;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A span that came out of the gateway, read with protobuf's own parsers. */
public record Seen(Span span) {
  public static final ObjectMapper JSON = new ObjectMapper();

  public long id() {
    return span.getSpanId().asReadOnlyByteBuffer().getLong();
  }

  public long trace() {
    return span.getTraceId().substring(8).asReadOnlyByteBuffer().getLong();
  }

  /** Fails if a key is there twice, except the one that Codex itself sends twice. */
  public Map<String, Object> attributes() {
    return span.getAttributesList().stream()
        .filter(each -> !each.getKey().equals("thread.id"))
        .collect(Collectors.toMap(each -> each.getKey(), each -> plain(each.getValue())));
  }

  /** An added attribute, by its name after {@code turngate.}; null when absent. */
  public Object get(String name) {
    return attributes().get("turngate." + name);
  }

  private static Object plain(AnyValue value) {
    return switch (value.getValueCase()) {
      case STRING_VALUE -> value.getStringValue();
      case INT_VALUE -> value.getIntValue();
      case BOOL_VALUE -> value.getBoolValue();
      case DOUBLE_VALUE -> value.getDoubleValue();
      default -> value;
    };
  }

  public static Map<Long, Seen> byId(List<Seen> spans) {
    return spans.stream().collect(Collectors.toMap(Seen::id, each -> each));
  }

  public static List<Seen> in(ExportTraceServiceRequest request) {
    return request.getResourceSpansList().stream()
        .flatMap(resource -> resource.getScopeSpansList().stream())
        .flatMap(scope -> scope.getSpansList().stream())
        .map(Seen::new)
        .toList();
  }

  public static List<Seen> in(Slice request) {
    return in(parse(request));
  }

  public static List<Seen> in(JsonNode otlp) {
    return in(parse(otlp));
  }

  /** The complete lines of a file that may be being written. */
  public static List<Seen> in(Path file) throws IOException {
    var spans = new ArrayList<Seen>();
    String text = Files.exists(file) ? Files.readString(file) : "";
    for (String line : text.substring(0, text.lastIndexOf('\n') + 1).lines().toList()) {
      spans.addAll(in(JSON.readTree(line)));
    }
    return spans;
  }

  public static ExportTraceServiceRequest parse(Slice request) {
    try {
      return ExportTraceServiceRequest.parseFrom(request.buffer());
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Protobuf's JSON parser, after ids are turned from hex into the base64 that it expects. */
  public static ExportTraceServiceRequest parse(JsonNode otlp) {
    JsonNode copy = otlp.deepCopy();
    for (String key : List.of("traceId", "spanId", "parentSpanId")) {
      for (JsonNode owner : allWith(copy, key, new ArrayList<>())) {
        byte[] id = HexFormat.of().parseHex(owner.get(key).asText());
        ((ObjectNode) owner).put(key, Base64.getEncoder().encodeToString(id));
      }
    }
    try {
      var request = ExportTraceServiceRequest.newBuilder();
      JsonFormat.parser().merge(copy.toString(), request);
      return request.build();
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<JsonNode> allWith(JsonNode node, String key, List<JsonNode> found) {
    if (node.has(key)) {
      found.add(node);
    }
    node.forEach(child -> allWith(child, key, found));
    return found;
  }
}
