package dev.turngate.normalize;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.turngate.content.Content;
import dev.turngate.content.StandardParts;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Place;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.dialect.SpanType;
import dev.turngate.normalize.MessageSchema.Form;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a span's content to a provider that cannot read it where it is, in the GenAI form. */
final class MessageAttributes {
  static final Key INPUT = Key.of("gen_ai.input.messages");
  static final Key OUTPUT = Key.of("gen_ai.output.messages");
  private static final Key INSTRUCTIONS = Key.of("gen_ai.system_instructions");
  private static final Key ARGUMENTS = Key.of("gen_ai.tool.call.arguments");
  private static final Key RESULT = Key.of("gen_ai.tool.call.result");
  private static final Key[] FINISH_REASONS =
      Key.all(
          "",
          "gen_ai.response.finish_reasons",
          "ai.response.finishReason",
          "llm.finish_reason",
          "stop_reason");

  /** These places hold messages and nothing else, so the GenAI form can take their place. */
  private static final List<Key> MESSAGES_ALONE =
      List.of(
          INPUT,
          OUTPUT,
          INSTRUCTIONS,
          Key.of("gen_ai.prompt."),
          Key.of("gen_ai.completion."),
          Key.of("ai.prompt.messages"),
          Key.of("llm.input_messages."),
          Key.of("llm.output_messages."));

  private final SpanEdit span;
  private final Facts facts;
  private final Provider provider;
  private final CallContent content;

  MessageAttributes(SpanEdit span, Facts facts, Provider provider, CallContent content) {
    this.span = span;
    this.facts = facts;
    this.provider = provider;
    this.content = content;
  }

  void put() {
    if (facts.type() == SpanType.TOOL) {
      putValue(ARGUMENTS, Slot.INPUT, Content::arguments);
      putValue(RESULT, Slot.OUTPUT, Content::result);
    } else if (facts.type() == SpanType.GENERATION || mayHaveMessagesAlone()) {
      putMessages(INSTRUCTIONS, Slot.INSTRUCTIONS, Form.PARTS, "system");
      putMessages(INPUT, Slot.INPUT, Form.INPUT, "user");
      putMessages(OUTPUT, Slot.OUTPUT, Form.OUTPUT, "assistant");
    }
  }

  /** Returns false if {@link #putMessages} would find nothing worth sending on an agent's span. */
  private boolean mayHaveMessagesAlone() {
    return content.hasEvents() || Iterables.any(MESSAGES_ALONE, span.sent()::hasPlace);
  }

  private void putValue(Key key, Slot slot, Function<Content, @Nullable String> read) {
    if (!span.has(key) && !provider.reads(span, slot, facts.type()) && content.mayHave(slot)) {
      Optional.ofNullable(read.apply(content.get()))
          .ifPresent(text -> span.replace(List.of(), key, text));
    }
  }

  private void putMessages(Key key, Slot slot, Form form, String role) {
    Value sent = span.sent().get(key);
    List<Integer> unfinished = sent == null ? null : MessageSchema.check(sent.utf8(), form);
    if (sent != null && unfinished != null) {
      if (!unfinished.isEmpty()) {
        span.replace(List.of(key.toString()), key, withFinishReasons(sent.utf8(), unfinished));
      }
    } else if ((sent != null || !provider.reads(span, slot, facts.type()))
        && content.mayHave(slot)) {
      Content.Found found = content.get().find(slot, role);
      List<String> sources = sources(span, found.place());
      // An agent's span often holds a framework's whole state, which is not worth sending twice.
      boolean isWorthIt =
          facts.type() == SpanType.GENERATION || found.place() == null || !sources.isEmpty();
      if (!found.messages().isEmpty() && isWorthIt) {
        span.replace(sources, key, standard(found.messages(), form).toString());
      }
    }
  }

  /** Returns the span's attributes that the messages were read from, if they hold nothing else. */
  static List<String> sources(SpanEdit span, @Nullable Place place) {
    var names = new ArrayList<String>();
    // An object may have members beside the one that holds its messages.
    if (place != null
        && MESSAGES_ALONE.contains(place.key())
        && !isObject(span.sent().get(place.key()))) {
      int length = place.name().length();
      span.sent()
          .forEachNamed(
              place.key(),
              (name, value) -> {
                if (name.length() == length
                    || (place.name().endsWith(".") && Character.isDigit(name.charAt(length)))) {
                  names.add(name);
                }
              });
    }
    return names;
  }

  private static boolean isObject(@Nullable Value value) {
    Slice text = value == null ? Slice.EMPTY : value.utf8();
    return text.length() > 0 && text.array()[text.offset()] == '{';
  }

  private String withFinishReasons(Slice json, List<Integer> ends) {
    var text = new StringBuilder(json.length() + 32 * ends.size());
    int done = 0;
    for (int end : ends) {
      String message = new Slice(json.array(), json.offset() + done, end - done).text();
      text.append(message)
          .append(",\"finish_reason\":\"")
          .append(finishReason(message.contains("\"tool_call\"")))
          .append('"');
      done = end;
    }
    return text.append(new Slice(json.array(), json.offset() + done, json.length() - done).text())
        .toString();
  }

  private ArrayNode standard(ArrayNode messages, Form form) {
    ArrayNode all = Trees.JSON.createArrayNode();
    for (JsonNode message : messages) {
      ArrayNode parts = form == Form.PARTS ? all : null;
      for (JsonNode part : message.path("parts")) {
        // Phoenix shows only one tool's response in a message.
        if (parts == null || (form != Form.PARTS && part.has("response"))) {
          ObjectNode next = all.addObject().set("role", message.get("role"));
          parts = next.putArray("parts");
          if (form == Form.OUTPUT) {
            next.put(
                "finish_reason",
                finishReason(message.findValuesAsText("type").contains("tool_call")));
          }
        }
        parts.add(
            part.path("type").asText().equals("other")
                ? StandardParts.of(Trees.parsed(part.path("content")))
                : part);
      }
    }
    return all;
  }

  private String finishReason(boolean callsTool) {
    for (Key key : FINISH_REASONS) {
      Value value = span.sent().get(key);
      String sent = value == null ? "" : value.encoded().text().toLowerCase(Locale.ROOT);
      if (sent.contains("length") || sent.contains("max_")) {
        return "length";
      } else if (sent.contains("filter") || sent.contains("safety")) {
        return "content_filter";
      }
    }
    return facts.failed() ? "error" : callsTool ? "tool_call" : "stop";
  }
}
