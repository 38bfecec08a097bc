package dev.turngate.testing;

import com.google.protobuf.ByteString;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.InstrumentationScope;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Builds spans with the generated classes. By default span N runs from second N for 1,000. */
public final class TestSpan {
  public static final long EPOCH_SECONDS = 1_800_000_000;

  private final Span.Builder span = Span.newBuilder();
  private String scope = "test";
  private String service = "shop";
  private final List<KeyValue> resource = new ArrayList<>();

  private TestSpan() {}

  public static TestSpan span(long id, long parent, String name) {
    var test = new TestSpan();
    test.span.setSpanId(id(id)).setParentSpanId(parent == 0 ? ByteString.EMPTY : id(parent));
    test.span.setName(name);
    return test.trace(1).during(id, id + 1000);
  }

  public static TestSpan agent(long id, long parent, String name) {
    return span(id, parent, "invoke_agent")
        .with("gen_ai.operation.name", "invoke_agent")
        .with("gen_ai.agent.name", name);
  }

  public static TestSpan chat(long id, long parent) {
    return span(id, parent, "chat").with("gen_ai.operation.name", "chat");
  }

  public static TestSpan tool(long id, long parent, String name) {
    return span(id, parent, "execute_tool")
        .with("gen_ai.operation.name", "execute_tool")
        .with("gen_ai.tool.name", name);
  }

  public TestSpan trace(long number) {
    span.setTraceId(id(0).concat(id(number)));
    return this;
  }

  public TestSpan during(long fromSecond, long toSecond) {
    span.setStartTimeUnixNano((EPOCH_SECONDS + fromSecond) * 1_000_000_000);
    span.setEndTimeUnixNano((EPOCH_SECONDS + toSecond) * 1_000_000_000);
    return this;
  }

  public TestSpan usage(long input, long output) {
    return with("gen_ai.usage.input_tokens", input).with("gen_ai.usage.output_tokens", output);
  }

  public TestSpan session(String id) {
    return with("gen_ai.conversation.id", id);
  }

  /** A user's message, and the reply to it. */
  public TestSpan said(String question, String answer) {
    return with("gen_ai.input.messages", message("user", question))
        .with("gen_ai.output.messages", message("assistant", answer));
  }

  private static String message(String role, String text) {
    var message = Seen.JSON.createObjectNode().put("role", role);
    message.putArray("parts").addObject().put("type", "text").put("content", text);
    return "[" + message + "]";
  }

  public TestSpan failed(String message) {
    span.setStatus(
        Status.newBuilder().setCode(Status.StatusCode.STATUS_CODE_ERROR).setMessage(message));
    return this;
  }

  public TestSpan remote() {
    span.setFlags(0x300);
    return this;
  }

  public TestSpan scope(String name) {
    scope = name;
    return this;
  }

  /** A request has the service of its first span. */
  public TestSpan service(String name) {
    service = name;
    return this;
  }

  /** A request has the resource of its first span. */
  public TestSpan resource(String key, String value) {
    resource.add(attribute(key, value));
    return this;
  }

  public TestSpan event(String name, String... keysAndValues) {
    var event = span.addEventsBuilder().setName(name);
    for (int i = 0; i < keysAndValues.length; i += 2) {
      event.addAttributes(attribute(keysAndValues[i], keysAndValues[i + 1]));
    }
    return this;
  }

  public TestSpan with(String key, Object value) {
    span.addAttributes(attribute(key, value));
    return this;
  }

  public Span.Builder proto() {
    return span;
  }

  public static KeyValue attribute(String key, Object value) {
    var any = AnyValue.newBuilder();
    if (value instanceof AnyValue given) {
      any.mergeFrom(given);
    } else if (value instanceof Double real) {
      any.setDoubleValue(real);
    } else if (value instanceof Number number) {
      any.setIntValue(number.longValue());
    } else if (value instanceof Boolean flag) {
      any.setBoolValue(flag);
    } else {
      any.setStringValue((String) value);
    }
    return KeyValue.newBuilder().setKey(key).setValue(any).build();
  }

  public static ByteString id(long number) {
    return ByteString.copyFrom(ByteBuffer.allocate(8).putLong(number).array());
  }

  public static ExportTraceServiceRequest request(TestSpan... spans) {
    return request(List.of(spans));
  }

  public static ExportTraceServiceRequest request(List<TestSpan> spans) {
    var group =
        ResourceSpans.newBuilder()
            .setResource(
                Resource.newBuilder()
                    .addAttributes(attribute("service.name", spans.get(0).service))
                    .addAllAttributes(spans.get(0).resource));
    ScopeSpans.Builder scope = null;
    for (TestSpan each : spans) {
      if (scope == null || !scope.getScope().getName().equals(each.scope)) {
        scope = group.addScopeSpansBuilder();
        scope.setScope(InstrumentationScope.newBuilder().setName(each.scope));
      }
      scope.addSpans(each.span);
    }
    return ExportTraceServiceRequest.newBuilder().addResourceSpans(group).build();
  }
}
