package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.turngate.content.Images;
import dev.turngate.content.Trees;
import dev.turngate.dialect.SpanType;
import dev.turngate.http.Refusal;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.Text;
import dev.turngate.store.QuestionAndAnswer;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** Reads within one turn: its tree, its question and answer, and each step's span and content. */
final class StepsApi {
  /** A turn's tree is built on the heap, and may take about half of it. */
  private static final long MAX_OUTLINE_SPANS = Runtime.getRuntime().maxMemory() / 5000;

  private static final int MAX_PREVIEWS = 100;
  private static final String SPAN = SessionsApi.TURN + "/spans/{span_id}";

  private interface SpanShape {
    ObjectNode of(Call call, StoredSpans spans, Step step) throws SQLException;
  }

  private StepsApi() {}

  static List<Operation> operations() {
    return List.of(
        Operation.get(SessionsApi.TURN + "/spans", StepsApi::outline),
        Operation.get(SessionsApi.TURN + "/previews", StepsApi::previews).taking("span_ids"),
        Operation.get(SessionsApi.TURN + "/content", StepsApi::dialogue),
        ofSpan(SPAN, (call, spans, step) -> shortened(call, StepShapes.raw(spans, step)))
            .taking("max_chars"),
        ofSpan(SPAN + "/content", StepsApi::content).taking("max_chars", "changes", "images_apart"),
        ofSpan(SPAN + "/images/{image}", StepsApi::image));
  }

  private static Operation ofSpan(String path, SpanShape shape) {
    return Operation.get(
        path,
        (call, store) -> {
          long id = spanId(call.variable("span_id"));
          StoredSpans spans = call.spans(store, call.turn(store));
          return shape.of(call, spans, spans.step(id));
        });
  }

  private static long spanId(String hex) {
    if (!hex.matches("\\p{XDigit}{16}")) {
      throw new Refusal(Refusal.Reason.NOT_FOUND, "No such span: " + hex);
    }
    return HexFormat.fromHexDigitsToLong(hex);
  }

  private static JsonNode outline(Call call, StoreReader store) throws SQLException {
    StoredTurn turn = call.turn(store);
    long spans = turn.summary().figures().get(Figure.SPANS);
    if (spans > MAX_OUTLINE_SPANS) {
      throw new Refusal(
          Refusal.Reason.TOO_LARGE,
          "This turn has %d spans, and the gateway's heap allows a tree of %d. The session's /otlp has them all."
              .formatted(spans, MAX_OUTLINE_SPANS));
    }
    return StepShapes.outline(turn, call.spans(store, turn));
  }

  private static JsonNode previews(Call call, StoreReader store) throws SQLException {
    List<String> ids =
        Splitter.on(',')
            .omitEmptyStrings()
            .splitToList(Objects.requireNonNullElse(call.request().parameter("span_ids"), ""));
    if (ids.size() > MAX_PREVIEWS) {
      throw Refusal.ofParameter("span_ids", "span_ids takes up to " + MAX_PREVIEWS + " ids.");
    }
    Set<Long> wanted = ids.stream().map(StepsApi::spanId).collect(Collectors.toSet());
    StoredSpans spans = call.spans(store, call.turn(store));
    ObjectNode previews = Trees.JSON.createObjectNode();
    for (Step step : spans.inStoredOrder()) {
      if (wanted.contains(step.id())) {
        previews.put(SpanId.hex(step.id()), StepShapes.preview(spans, step));
      }
    }
    return previews;
  }

  private static JsonNode dialogue(Call call, StoreReader store) throws SQLException {
    var whole = QuestionAndAnswer.of(call.spans(store, call.turn(store)), null, Long.MAX_VALUE);
    return Trees.JSON
        .createObjectNode()
        .put("question", Shapes.orNull(whole.question()))
        .put("answer", Shapes.orNull(whole.answer()));
  }

  private static ObjectNode content(Call call, StoredSpans spans, Step step) throws SQLException {
    ObjectNode content = StepShapes.content(spans, step);
    if (step.outcome() == Outcome.FAILED) {
      content.put("error", spans.wholeError(step));
    }
    if (call.flag("changes") && step.type() == SpanType.GENERATION) {
      content.set("changes", StepShapes.changes(spans, step, content));
    }
    if (call.flag("images_apart")) {
      content.put("images", takeImages(content).size());
    }
    return shortened(call, content);
  }

  private static ObjectNode image(Call call, StoredSpans spans, Step step) throws SQLException {
    List<Images.Image> images = takeImages(StepShapes.content(spans, step));
    String number = call.variable("image");
    if (!number.matches("[1-9]\\d{0,8}") || Integer.parseInt(number) > images.size()) {
      throw new Refusal(Refusal.Reason.NOT_FOUND, "No such image: " + number);
    }
    Images.Image image = images.get(Integer.parseInt(number) - 1);
    return Trees.JSON
        .createObjectNode()
        .put("mime_type", image.mimeType())
        .put("data", image.data());
  }

  private static List<Images.Image> takeImages(ObjectNode content) {
    var images = new Images();
    Trees.replaceTexts(content, images::takeFrom);
    return images.found();
  }

  /** Cuts each text in place, and says whether it cut any. */
  private static ObjectNode shortened(Call call, ObjectNode body) {
    int maxChars = (int) call.number("max_chars", Integer.MAX_VALUE, 1, Integer.MAX_VALUE);
    if (maxChars == Integer.MAX_VALUE) {
      return body;
    }
    var cut = new AtomicBoolean();
    Trees.replaceTexts(
        body,
        text -> {
          cut.compareAndSet(false, text.length() > maxChars);
          return text.length() > maxChars ? Text.head(text, maxChars) + "…" : text;
        });
    return body.put("truncated", cut.get());
  }
}
