package dev.turngate.content;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Events.Event;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Place;
import dev.turngate.dialect.Place.Slot;
import io.opentelemetry.proto.logs.v1.LogRecord;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of one call, gathered from the spans that describe it and from their logs. */
public final class Content {
  /** What SDKs write where capture is switched off. */
  private static final Set<String> PLACEHOLDERS =
      Set.of("", "{}", "N/A", "<elided>", "<REDACTED>", "[REDACTED]", "__REDACTED__");

  private record Source(ObjectNode attributes, List<Event> events) {}

  private final List<Source> sources = new ArrayList<>();

  /** Each slot is read from the first span that has it. */
  public void add(Span span, List<LogRecord> logs) {
    List<Event> events =
        Stream.concat(span.getEventsList().stream().map(Events::of), logs.stream().map(Events::of))
            .toList();
    ObjectNode attributes = Trees.of(span.getAttributesList());
    for (Event event : events) {
      if (event.name().equals(Events.DETAILS)) {
        event
            .attributes()
            .properties()
            .forEach(each -> attributes.putIfAbsent(each.getKey(), each.getValue()));
      }
    }
    sources.add(new Source(attributes, events));
  }

  /**
   * Returns the content in the shape that docs/api.md describes. A tool has arguments and a result,
   * and any other span has messages.
   */
  public ObjectNode toJson(boolean tool) {
    ArrayNode input = tool ? Trees.JSON.createArrayNode() : messages(Slot.INPUT, "user");
    ArrayNode output = tool ? Trees.JSON.createArrayNode() : output();
    String instructions =
        Stream.of(messages(Slot.INSTRUCTIONS, "system"), input, output)
            .map(Content::takeInstructions)
            .reduce("", (first, next) -> first.isEmpty() ? next : first);
    ObjectNode json = Trees.JSON.createObjectNode();
    json.put("instructions", instructions.isEmpty() ? null : instructions);
    json.set("input", input);
    json.set("output", output);
    return json.put("arguments", tool ? arguments() : null).put("result", tool ? result() : null);
  }

  /** The text of the last message that the user wrote, or empty. */
  public String question() {
    return lastText(messages(Slot.INPUT, "user"), "user");
  }

  /** The text of the last message in reply, or empty. */
  public String answer() {
    return lastText(output(), "assistant");
  }

  public ArrayNode output() {
    return messages(Slot.OUTPUT, "assistant");
  }

  public @Nullable String arguments() {
    String arguments = value(Slot.INPUT);
    // An empty object is a placeholder unless the result shows that capture was on.
    boolean none =
        arguments == null
            && result() != null
            && sources.stream()
                .flatMap(source -> all(source, Slot.INPUT))
                .anyMatch(value -> value.asText().equals("{}"));
    return none ? "{}" : arguments;
  }

  public @Nullable String result() {
    return value(Slot.OUTPUT);
  }

  private static String lastText(ArrayNode messages, String role) {
    for (int i = messages.size() - 1; i >= 0; i--) {
      String text =
          messages.get(i).path("role").asText().equals(role) ? text(messages.get(i), "text") : "";
      if (!text.isEmpty()) {
        return text;
      }
    }
    return "";
  }

  /** A message's parts of one type, joined. */
  public static String text(JsonNode message, String type) {
    return message
        .path("parts")
        .valueStream()
        .filter(part -> part.path("type").asText().equals(type))
        .map(part -> part.path("content").asText())
        .collect(Collectors.joining("\n"));
  }

  /** Removes the system messages at the start, and returns their text. */
  private static String takeInstructions(ArrayNode messages) {
    var texts = new ArrayList<String>();
    while (messages.path(0).path("role").asText().equals("system")) {
      texts.addAll(messages.remove(0).findValuesAsText("content"));
    }
    return String.join("\n\n", texts);
  }

  /** A place that yields real messages is better than one that yields only JSON of unknown form. */
  private ArrayNode messages(Slot slot, String role) {
    ArrayNode best = Trees.JSON.createArrayNode();
    for (Source source : sources) {
      var candidates = new ArrayList<ArrayNode>();
      attributes(source, slot)
          .forEach(value -> candidates.add(Messages.of(Trees.parsed(value), role)));
      candidates.add(fromEvents(source, slot));
      for (ArrayNode found : candidates) {
        if (found.findValuesAsText("type").stream().anyMatch(type -> !type.equals("other"))) {
          return found;
        }
        best = best.isEmpty() ? found : best;
      }
    }
    return best;
  }

  private static ArrayNode fromEvents(Source source, Slot slot) {
    ArrayNode messages = Trees.JSON.createArrayNode();
    for (Event event : source.events()) {
      String role = roleOf(event, slot);
      if (role != null && !isPlaceholder(event.message())) {
        messages.addAll(Messages.of(withRole(event.message(), role), role));
      }
    }
    return messages;
  }

  /** The body of a message event is a message whose role is in the event's name. */
  private static JsonNode withRole(JsonNode body, String role) {
    return body instanceof ObjectNode message
            && message.path("content").isValueNode()
            && !message.has("role")
        ? message.deepCopy().put("role", role)
        : body;
  }

  private @Nullable String value(Slot slot) {
    for (Source source : sources) {
      Stream<JsonNode> inEvents =
          source.events().stream().filter(event -> roleOf(event, slot) != null).map(Event::message);
      JsonNode found = Stream.concat(attributes(source, slot), inEvents).findFirst().orElse(null);
      if (found != null) {
        return unwrapped(found);
      }
    }
    return null;
  }

  /** Frameworks wrap a result in the message that they will show the model. */
  private static String unwrapped(JsonNode sent) {
    JsonNode value = Trees.parsed(sent);
    JsonNode inner = value.has("output") ? value.get("output") : value;
    JsonNode message =
        inner.has("lc") ? inner.path("kwargs") : inner.has("data") ? inner.path("data") : inner;
    if (message.has("tool_call_id") && message.has("content")) {
      return Parts.plain(message.get("content"));
    }
    String plain = Parts.plain(value);
    return plain.equals(value.toString()) ? Trees.text(sent) : plain;
  }

  private static Stream<JsonNode> attributes(Source source, Slot slot) {
    return all(source, slot).filter(value -> !isPlaceholder(value));
  }

  private static Stream<JsonNode> all(Source source, Slot slot) {
    return Dialects.CONTENT.stream()
        .filter(place -> place.slot() == slot && !place.isEvent())
        .map(place -> Trees.at(source.attributes(), place.name()));
  }

  private static @Nullable String roleOf(Event event, Slot slot) {
    return Dialects.CONTENT.stream()
        .filter(place -> place.slot() == slot && place.isEvent() && place.covers(event.name()))
        .map(Place::role)
        .findFirst()
        .orElse(null);
  }

  private static boolean isPlaceholder(JsonNode value) {
    return value.isMissingNode()
        || value.isNull()
        || (value.isTextual() && PLACEHOLDERS.contains(value.textValue()))
        || isRedacted(value);
  }

  /** Whether every leaf is masked, as when a key has hidden all of a flattened value. */
  private static boolean isRedacted(JsonNode value) {
    return value.isEmpty()
        ? "[REDACTED]".equals(value.textValue())
        : value.valueStream().allMatch(Content::isRedacted);
  }
}
