package dev.turngate.content;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.turngate.dialect.Json;
import dev.turngate.otlp.Text;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives images, files and calls of a provider's own tools the part types of the GenAI conventions.
 */
public final class StandardParts {
  private static final Pattern DATA_URL = Pattern.compile("data:([^;,]{0,100})[^,]{0,100};base64,");
  private static final Pattern SERVER_CALL =
      Pattern.compile("server_tool_use|mcp_tool_use|\\w+_call");
  private static final Pattern SERVER_RESULT = Pattern.compile("\\w+_tool_result|\\w+_call_output");

  /** The members under which providers nest a file's data or address. */
  private static final String[] HOLDERS = {
    "source",
    "image_url",
    "image",
    "file",
    "input_audio",
    "inlineData",
    "inline_data",
    "fileData",
    "file_data",
    "media",
    "document"
  };

  private StandardParts() {}

  /** Takes a part as an SDK wrote it. One of unknown form is kept, with a type. */
  public static JsonNode of(JsonNode sent) {
    String type = sent.path("type").asText();
    if (Set.of("blob", "uri", "server_tool_call", "server_tool_call_response").contains(type)
        || (type.equals("file") && sent.has("modality"))) {
      return sent;
    }
    ObjectNode part = Trees.JSON.createObjectNode();
    if (SERVER_CALL.matcher(type).matches()) {
      return part.put("type", "server_tool_call")
          .put("id", Json.text(sent.path("id")))
          .put("name", sent.path("name").asText(type.replaceFirst("_call$", "")))
          .set("server_tool_call", sent);
    }
    if (SERVER_RESULT.matcher(type).matches()) {
      return part.put("type", "server_tool_call_response")
          .put("id", Json.text(Trees.first(sent, "tool_use_id", "call_id", "id")))
          .set("server_tool_call_response", sent);
    }
    return addFile(sent, type, part)
        ? part
        : type.isEmpty() ? part.put("type", "text").put("content", sent.toString()) : sent;
  }

  private static boolean addFile(JsonNode sent, String type, ObjectNode part) {
    JsonNode file = sent;
    while (Trees.first(file, HOLDERS).isObject()) {
      file = Trees.first(file, HOLDERS);
    }
    String[] mimeNames = {"media_type", "mediaType", "mime_type", "mimeType", "contentType"};
    String mime = Trees.first(file, mimeNames).asText(Trees.first(sent, mimeNames).asText());
    String id = file.path("file_id").textValue();
    JsonNode inline = Trees.first(file, "data", "base64", "bytes");
    String value =
        (inline.isTextual()
                ? inline
                : Trees.first(
                    file,
                    "url",
                    "uri",
                    "fileUri",
                    "file_uri",
                    "file_url",
                    "file_data",
                    "image_url",
                    "image"))
            .textValue();
    boolean saysFile =
        !mime.isEmpty()
            || !file.equals(sent)
            || type.matches(".*(image|audio|video|file|document).*");
    if (!saysFile || (value == null && id == null)) {
      return false;
    }
    Matcher url = DATA_URL.matcher(String.valueOf(value));
    if (value == null) {
      part.put("type", "file").put("file_id", id);
    } else if (url.lookingAt()) {
      mime = url.group(1);
      part.put("type", "blob").put("content", value.substring(url.end()));
    } else if (Text.head(value, 20).contains(":")) {
      part.put("type", "uri").put("uri", value);
    } else {
      part.put("type", "blob").put("content", value);
    }
    String hints =
        mime
            + " "
            + type
            + " "
            + String.join(" ", Iterables.transform(sent.properties(), Map.Entry::getKey));
    part.put(
        "modality",
        Stream.of("image", "audio", "video")
            .filter(hints::contains)
            .findFirst()
            .orElse("document"));
    part.put("mime_type", mime.isEmpty() ? null : mime);
    return true;
  }
}
