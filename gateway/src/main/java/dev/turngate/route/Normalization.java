package dev.turngate.route;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.content.Content;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.Text;
import dev.turngate.privacy.Scrubber;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds the standard {@code gen_ai.*} attributes that a span lacks. Providers sum {@code
 * gen_ai.usage.*} over spans, so those end up only where the turn's tokens are counted.
 */
final class Normalization {
  private static final String USAGE = "gen_ai.usage.";
  private static final String SENT_USAGE = "turngate.sent_usage.";

  private final Span.Builder span;
  private final Scrubber scrubber;
  private final Set<String> present = new HashSet<>();

  private Normalization(Span sent, Scrubber scrubber) {
    this.scrubber = scrubber;
    span = sent.toBuilder();
    for (KeyValue.Builder attribute : span.getAttributesBuilderList()) {
      if (attribute.getKey().startsWith(USAGE)) {
        attribute.setKey(SENT_USAGE + attribute.getKey().substring(USAGE.length()));
      }
      present.add(attribute.getKey());
    }
  }

  /**
   * The request and the facts have been scrubbed, so nothing that is built from them can reveal a
   * hidden value. The scrubber is applied to the additions as well.
   */
  static Slice apply(
      Slice request, List<Facts> resolved, @Nullable String sessionId, Scrubber scrubber) {
    Map<Long, Facts> byId = new HashMap<>();
    resolved.forEach(facts -> byId.put(facts.spanId(), facts));
    var spans = new ArrayList<Item>();
    for (Item item : Requests.items(request)) {
      Facts facts = byId.get(SpanId.of(item));
      spans.add(
          facts == null
              ? item
              : new Item(item.envelope(), normalize(item.bytes(), facts, sessionId, scrubber)));
    }
    return Requests.encode(spans);
  }

  private static Slice normalize(
      Slice bytes, Facts facts, @Nullable String sessionId, Scrubber scrubber) {
    try {
      Span sent = Span.parseFrom(bytes.buffer());
      var normal = new Normalization(sent, scrubber);
      normal.addUsage(facts.usage());
      if (facts.type() != SpanType.OTHER) {
        normal.add("conversation.id", sessionId);
        normal.addNames(facts);
        normal.addContent(sent, facts.type());
      }
      return Slice.of(normal.span.build().toByteArray());
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("spans are checked on arrival", e);
    }
  }

  private void addUsage(Usage usage) {
    add("usage.input_tokens", usage.input());
    add("usage.output_tokens", usage.output());
    add("usage.cache_read.input_tokens", usage.cacheRead());
    add("usage.cache_creation.input_tokens", usage.cacheWrite());
    add("usage.reasoning.output_tokens", usage.reasoning());
  }

  private void addNames(Facts facts) {
    if (facts.type() == SpanType.TOOL) {
      add("operation.name", "execute_tool");
      add("tool.name", facts.get(Fact.TOOL_NAME));
      add("tool.call.id", facts.get(Fact.TOOL_CALL_ID));
      return;
    }
    add("operation.name", facts.type() == SpanType.AGENT ? "invoke_agent" : "chat");
    add("request.model", facts.get(Fact.MODEL));
    add("provider.name", facts.get(Fact.PROVIDER));
    if (facts.type() == SpanType.AGENT) {
      add("agent.id", facts.get(Fact.AGENT_ID));
      add("agent.name", facts.get(Fact.AGENT_NAME));
    }
  }

  private void addContent(Span sent, SpanType type) {
    var content = new Content();
    content.add(sent, List.of());
    JsonNode said = content.toJson(type == SpanType.TOOL);
    add("tool.call.arguments", said.path("arguments").textValue());
    add("tool.call.result", said.path("result").textValue());
    add("input.messages", said.path("input").isEmpty() ? null : said.path("input").toString());
    add("output.messages", said.path("output").isEmpty() ? null : said.path("output").toString());
    if (said.hasNonNull("instructions")) {
      ArrayNode parts = Trees.JSON.createArrayNode();
      parts.addObject().put("type", "text").set("content", said.get("instructions"));
      add("system_instructions", parts.toString());
    }
  }

  private void add(String name, @Nullable String text) {
    if (text != null && !present.contains("gen_ai." + name)) {
      add(name, AnyValue.newBuilder().setStringValue(Text.clean(text)));
    }
  }

  private void add(String name, long count) {
    if (count >= 0) {
      add(name, AnyValue.newBuilder().setIntValue(count));
    }
  }

  private void add(String name, AnyValue.Builder value) {
    KeyValue attribute =
        scrubber.scrub(KeyValue.newBuilder().setKey("gen_ai." + name).setValue(value).build());
    if (attribute != null) {
      span.addAttributes(attribute);
    }
  }
}
