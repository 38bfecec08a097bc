package dev.turngate.dialect;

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
    try {
      return value != null && value.startsWith("\"")
          ? MAPPER.readValue(value, String.class)
          : value;
    } catch (IOException e) {
      return value;
    }
  }

  /** The first of these members that holds a count, or unknown. A slash leads further in. */
  static long count(JsonNode object, String... paths) {
    for (String path : paths) {
      long count = (path.contains("/") ? object.at("/" + path) : object.path(path)).asLong(-1);
      if (count >= 0) {
        return count;
      }
    }
    return Usage.UNKNOWN;
  }

  /** A usage object as OpenAI, Anthropic, LangChain and those who follow them write it. */
  public static Usage usage(JsonNode usage) {
    return Usage.of(
            count(usage, "input_tokens", "prompt_tokens"),
            count(usage, "output_tokens", "completion_tokens"),
            count(
                usage,
                "input_tokens_details/cached_tokens",
                "prompt_tokens_details/cached_tokens",
                "details/input_tokens_details/cached_tokens",
                "input_token_details/cache_read",
                "cache_read_input_tokens",
                "cached_input_tokens"),
            count(
                usage,
                "input_token_details/cache_creation",
                "cache_creation_input_tokens",
                "cache_write_input_tokens"),
            count(
                usage,
                "output_tokens_details/reasoning_tokens",
                "completion_tokens_details/reasoning_tokens",
                "details/output_tokens_details/reasoning_tokens",
                "output_token_details/reasoning"))
        .reconciled(count(usage, "total_tokens"));
  }

  /** A string, a number or a boolean as text; null for anything else. */
  public static @Nullable String text(JsonNode node) {
    return node.isValueNode() && !node.isNull() ? node.asText() : null;
  }
}
