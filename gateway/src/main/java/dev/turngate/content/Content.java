package dev.turngate.content;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Events.Event;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Place;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.SpanView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of one call, gathered from the spans that describe it and from their logs. */
public final class Content {
  private static final Map<Slot, List<Place>> ATTRIBUTES =
      Dialects.CONTENT.stream()
          .filter(place -> !place.isEvent() && place.slot() != Slot.COPY)
          .collect(Collectors.groupingBy(Place::slot));
  private static final Map<Slot, List<Place>> EVENTS =
      Dialects.CONTENT.stream().filter(Place::isEvent).collect(Collectors.groupingBy(Place::slot));

  /** What SDKs write where capture is switched off. */
  private static final Set<String> PLACEHOLDERS =
      Set.of(
          "",
          "{}",
          "{\"args\":[],\"kwargs\":{}}",
          "N/A",
          "<elided>",
          "<REDACTED>",
          "[REDACTED]",
          "__REDACTED__");

  private static final int MAX_PLACEHOLDER_CHARS = 32;

  /** Messages, and the attribute that they were read from. That is null for events and logs. */
  public record Found(ArrayNode messages, @Nullable Place place) {}

  private final List<Source> sources = new ArrayList<>();

  /** Each slot is read from the first span that has it. */
  public void add(SpanView span, List<Item> logs) {
    sources.add(new Source(span, logs));
  }

  /** Whether the span has events, or an attribute of the slot. It decodes nothing. */
  public static boolean mayHave(SpanView span, Slot slot) {
    for (Place place : places(slot)) {
      if (span.attributes().hasPlace(place.key())) {
        return true;
      }
    }
    return span.hasEvents();
  }

  /**
   * Returns the content in the shape that docs/api.md describes. A tool has arguments and a result,
   * and any other span has messages.
   */
  public ObjectNode toJson(boolean tool) {
    ArrayNode input = tool ? Trees.JSON.createArrayNode() : input();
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
    return Wrappers.question(lastText(input(), "user"));
  }

  /** The text of the last message in reply, or empty. */
  public String answer() {
    // LlamaIndex cuts an agent's result short, and its last model call has the whole answer.
    boolean isCut =
        sentValues(Slot.OUTPUT)
            .map(JsonNode::asText)
            .anyMatch(text -> text.startsWith("StopEvent(") && text.endsWith("..."));
    return isCut ? "" : lastText(output(), "assistant");
  }

  private ArrayNode input() {
    ArrayNode sent = messages(Slot.INPUT, "user");
    return sent.isEmpty()
        ? sentValues(Slot.OUTPUT)
            .map(output -> Messages.of(Wrappers.taskIn(Trees.parsed(output)), "user"))
            .findFirst()
            .orElse(sent)
        : sent;
  }

  private Stream<JsonNode> sentValues(Slot slot) {
    return sources.stream().flatMap(source -> attributes(source, slot));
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

  private ArrayNode messages(Slot slot, String role) {
    return find(slot, role).messages();
  }

  /**
   * A place that yields real messages is better than one that yields only JSON of unknown form.
   * {@code role} speaks where the value does not say.
   */
  public Found find(Slot slot, String role) {
    var best = new Found(Trees.JSON.createArrayNode(), null);
    for (Source source : sources) {
      for (Place place : places(slot)) {
        JsonNode value = source.at(place);
        if (!isPlaceholder(value)) {
          var found = new Found(Messages.of(Trees.parsed(value), role), place);
          if (isReal(found)) {
            return found;
          }
          best = best.messages().isEmpty() ? found : best;
        }
      }
      var found = new Found(fromEvents(source, slot), null);
      if (isReal(found)) {
        return found;
      }
      best = best.messages().isEmpty() ? found : best;
    }
    return best;
  }

  private static boolean isReal(Found found) {
    for (JsonNode message : found.messages()) {
      for (JsonNode part : message.path("parts")) {
        if (!part.path("type").asText().equals("other")) {
          return true;
        }
      }
    }
    return false;
  }

  private static List<Place> places(Slot slot) {
    return ATTRIBUTES.getOrDefault(slot, List.of());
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
      JsonNode found = value(source, slot);
      if (found != null) {
        return Wrappers.ofTool(found);
      }
    }
    return null;
  }

  private static @Nullable JsonNode value(Source source, Slot slot) {
    // Coding agents log a tool's arguments beside its result, and more fully than its span has
    // them.
    for (Event event : slot == Slot.INPUT ? source.events() : List.<Event>of()) {
      JsonNode logged = Trees.first(event.attributes(), "tool_input", "arguments");
      if (!logged.isMissingNode()) {
        return logged;
      }
    }
    for (Place place : places(slot)) {
      JsonNode sent = source.at(place);
      if (!isPlaceholder(sent)) {
        return sent;
      }
    }
    for (Event event : source.events()) {
      if (roleOf(event, slot) != null && !event.message().isMissingNode()) {
        return event.message();
      }
    }
    return null;
  }

  private static Stream<JsonNode> attributes(Source source, Slot slot) {
    return all(source, slot).filter(value -> !isPlaceholder(value));
  }

  private static Stream<JsonNode> all(Source source, Slot slot) {
    return places(slot).stream().map(source::at);
  }

  private static @Nullable String roleOf(Event event, Slot slot) {
    for (Place place : EVENTS.getOrDefault(slot, List.of())) {
      if (place.covers(event.name())) {
        return place.role();
      }
    }
    return null;
  }

  private static boolean isPlaceholder(JsonNode value) {
    return value.isMissingNode()
        || value.isNull()
        || (value.isTextual()
            && value.textValue().length() <= MAX_PLACEHOLDER_CHARS
            && PLACEHOLDERS.contains(value.textValue()))
        || isRedacted(value);
  }

  /** Whether every leaf is masked, as when a key has hidden all of a flattened value. */
  private static boolean isRedacted(JsonNode value) {
    for (JsonNode member : value) {
      if (!isRedacted(member)) {
        return false;
      }
    }
    return !value.isEmpty() || "[REDACTED]".equals(value.textValue());
  }
}
