package dev.turngate.content;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.primitives.Ints;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.Slice;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Attribute values as JSON trees, whether they were structured, JSON text or flattened. */
public final class Trees {
  public static final ObjectMapper JSON = new ObjectMapper(JsonToProto.JSON.copy());

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final int MAX_FLATTENED_DEPTH = 16;

  private static final ObjectReader WHOLE =
      JSON.reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Trees() {}

  public static ObjectNode of(List<KeyValue> attributes) {
    ObjectNode object = NODES.objectNode();
    attributes.forEach(attribute -> object.set(attribute.getKey(), of(attribute.getValue())));
    return object;
  }

  /** Reads the attributes that an encoded message has under the field number. */
  static ObjectNode attributes(Slice message, int field) {
    ObjectNode object = NODES.objectNode();
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() == field) {
        Attribute attribute = Attribute.of(in.bytes());
        object.set(attribute.key(), of(attribute.value()));
      }
    }
    return object;
  }

  /** Reads an encoded {@code AnyValue}. */
  static JsonNode of(Slice value) {
    var in = new ProtoReader(value);
    if (in.next()
        && in.field() == AnyValue.STRING_VALUE_FIELD_NUMBER
        && in.encoded().length() == value.length()) {
      return NODES.textNode(in.text());
    }
    try {
      return of(AnyValue.parseFrom(value.buffer()));
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("requests are checked on arrival", e);
    }
  }

  private static JsonNode of(AnyValue value) {
    return switch (value.getValueCase()) {
      case STRING_VALUE -> NODES.textNode(value.getStringValue());
      case BYTES_VALUE -> NODES.textNode(value.getBytesValue().toStringUtf8());
      case BOOL_VALUE -> NODES.booleanNode(value.getBoolValue());
      case INT_VALUE -> NODES.numberNode(value.getIntValue());
      case DOUBLE_VALUE -> NODES.numberNode(value.getDoubleValue());
      case KVLIST_VALUE -> of(value.getKvlistValue().getValuesList());
      case ARRAY_VALUE ->
          NODES
              .arrayNode()
              .addAll(value.getArrayValue().getValuesList().stream().map(Trees::of).toList());
      default -> NODES.nullNode();
    };
  }

  /** What a string holds if it is a JSON object, list or string; otherwise the node itself. */
  public static JsonNode parsed(JsonNode node) {
    String text = node.isTextual() ? node.textValue().stripLeading() : "";
    try {
      return startsAsJson(text, 0) ? WHOLE.readTree(text) : node;
    } catch (JsonProcessingException e) {
      return node;
    }
  }

  /**
   * Whether an object, a list or a string may start here. The parser would throw on a Python repr,
   * which takes far longer than this check.
   */
  public static boolean startsAsJson(String text, int at) {
    return at < text.length()
        && "{[\"".indexOf(text.charAt(at)) >= 0
        && !text.startsWith("{'", at)
        && !text.startsWith("[{'", at);
  }

  /**
   * Returns the attributes that are flattened below a name as one tree. It is missing if there are
   * none.
   */
  static JsonNode below(ObjectNode attributes, String name) {
    ObjectNode root = NODES.objectNode();
    for (Map.Entry<String, JsonNode> attribute : attributes.properties()) {
      if (attribute.getKey().startsWith(name)) {
        String[] path =
            attribute.getKey().substring(name.length()).split("\\.", MAX_FLATTENED_DEPTH);
        ObjectNode at = root;
        for (int i = 0; i < path.length - 1; i++) {
          at = at.get(path[i]) instanceof ObjectNode inner ? inner : at.putObject(path[i]);
        }
        at.set(path[path.length - 1], attribute.getValue());
      }
    }
    return root.isEmpty() ? NODES.missingNode() : withLists(root);
  }

  /** Turns the objects whose keys are all indexes into lists. */
  private static JsonNode withLists(JsonNode node) {
    if (!(node instanceof ObjectNode object) || object.isEmpty()) {
      return node;
    }
    var byIndex = new TreeMap<Integer, JsonNode>();
    for (var member : object.properties()) {
      member.setValue(withLists(member.getValue()));
      Integer index = Ints.tryParse(member.getKey());
      if (index != null) {
        byIndex.put(index, member.getValue());
      }
    }
    return byIndex.size() == object.size() ? NODES.arrayNode().addAll(byIndex.values()) : object;
  }

  /** The first of these members that is there and not null; otherwise missing. */
  public static JsonNode first(JsonNode object, String... names) {
    for (String name : names) {
      JsonNode member = object.get(name);
      if (member != null && !member.isNull()) {
        return member;
      }
    }
    return NODES.missingNode();
  }

  /** A string as it is, and anything else as JSON text. */
  public static String text(JsonNode node) {
    return node instanceof TextNode ? node.textValue() : node.toString();
  }

  /** Changes every string inside an object or a list, in place. */
  public static void replaceTexts(JsonNode container, UnaryOperator<String> change) {
    UnaryOperator<JsonNode> changed =
        value -> {
          replaceTexts(value, change);
          return value.isTextual() ? NODES.textNode(change.apply(value.textValue())) : value;
        };
    if (container instanceof ObjectNode object) {
      object.properties().forEach(member -> member.setValue(changed.apply(member.getValue())));
    } else if (container instanceof ArrayNode list) {
      for (int i = 0; i < list.size(); i++) {
        list.set(i, changed.apply(list.get(i)));
      }
    }
  }
}
