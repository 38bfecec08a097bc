package dev.turngate.dialect;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Value;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** JSON that SDKs put inside attribute strings. */
final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
              .streamReadConstraints(StreamReadConstraints.builder().maxTokenCount(200_000).build())
              .build());

  private Json() {}

  /** The named members of the object in an attribute. The others are skipped, not decoded. */
  static JsonNode members(Reading span, Key key, String... names) {
    ObjectNode found = MAPPER.createObjectNode();
    Value value = span.attributes().get(key);
    if (value == null) {
      return found;
    }
    Slice json = value.utf8();
    List<String> wanted = List.of(names);
    try (JsonParser in = MAPPER.createParser(json.array(), json.offset(), json.length())) {
      in.nextToken();
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        in.nextToken();
        if (wanted.contains(name)) {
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

  /** The first of these members that holds a count, or unknown. */
  static long count(JsonNode object, String... names) {
    for (String name : names) {
      long count = object.path(name).asLong(Usage.UNKNOWN);
      if (count >= 0) {
        return count;
      }
    }
    return Usage.UNKNOWN;
  }

  /** A string or a number as text; null for anything else. */
  static @Nullable String text(JsonNode node) {
    return node.isTextual() || node.isNumber() ? node.asText() : null;
  }
}
