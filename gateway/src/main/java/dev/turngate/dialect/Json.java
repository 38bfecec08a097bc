package dev.turngate.dialect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** JSON that SDKs put inside attribute strings. */
public final class Json {
  /** Facts are small. The limits keep a value that is not from filling the heap. */
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxTokenCount(200_000)
                      .maxStringLength(1 << 20)
                      .build())
              .build());

  private Json() {}

  /** The named members of an object. The others are skipped, not decoded. */
  static JsonNode members(Slice json, String... names) {
    return members(json, List.of(names)::contains);
  }

  static JsonNode object(Slice json) {
    return members(json, name -> true);
  }

  private static JsonNode members(Slice json, Predicate<String> wanted) {
    if (json.length() == 0) {
      return MissingNode.getInstance();
    }
    ObjectNode found = MAPPER.createObjectNode();
    try (JsonParser in = MAPPER.createParser(json.array(), json.offset(), json.length())) {
      in.nextToken();
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        in.nextToken();
        if (wanted.test(name)) {
          found.set(name, in.readValueAsTree());
        } else {
          in.skipChildren();
        }
      }
      return found;
    } catch (IOException e) {
      // SDKs cut long values short, and not every value is JSON. What came before still holds.
      return found;
    }
  }

  /** The text in a JSON string, or the value as it is if it is none. */
  static @Nullable String unquoted(@Nullable String value) {
    if (value == null || !value.startsWith("\"")) {
      return value;
    }
    try (JsonParser in = MAPPER.getFactory().createParser(value)) {
      return in.nextTextValue();
    } catch (IOException e) {
      return value;
    }
  }

  /** The first of these members that holds a count, or unknown. A slash leads further in. */
  static long count(JsonNode object, String... paths) {
    for (String path : paths) {
      long count = member(object, path).asLong(-1);
      if (count >= 0) {
        return count;
      }
    }
    return Usage.UNKNOWN;
  }

  private static JsonNode member(JsonNode object, String path) {
    int slash = path.indexOf('/');
    JsonNode first = object.path(slash < 0 ? path : path.substring(0, slash));
    return slash < 0 || first.isMissingNode() ? first : member(first, path.substring(slash + 1));
  }

  /** Returns the object in the first member of this name at any depth, without parsing the rest. */
  static JsonNode embedded(Slice json, String name) {
    String mark = '"' + name + "\":";
    int at = new String(json.array(), json.offset(), json.length(), ISO_8859_1).indexOf(mark);
    if (at < 0) {
      return MissingNode.getInstance();
    }
    int from = at + mark.length();
    try {
      return MAPPER.readTree(json.array(), json.offset() + from, json.length() - from);
    } catch (IOException e) {
      return MissingNode.getInstance(); // The value was cut short.
    }
  }

  /** A string, a number or a boolean as text; null for anything else. */
  public static @Nullable String text(JsonNode node) {
    return node.isValueNode() && !node.isNull() ? node.asText() : null;
  }
}
