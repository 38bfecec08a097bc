package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import dev.turngate.content.Images;
import dev.turngate.content.NewInput;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.http.Refusal;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.search.PlainText;
import dev.turngate.search.Query;
import dev.turngate.search.Words;
import dev.turngate.store.Page;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import dev.turngate.turn.Dialogue;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Finds the steps of a session that hold a text, or that failed. It reads the spans themselves, a
 * few turns to a page, so it sees the content that the search index leaves out.
 */
final class StepFinder {
  /** A page ends with the turn that takes it past this. */
  private static final long ENOUGH_BYTES = 16 << 20;

  private static final int MAX_TURNS = 200;

  /** The rest of a longer text is compared only letter by letter. */
  private static final int MAX_ANALYZED_CHARS = 200_000;

  private final String literal;
  private final Query words;
  private final boolean onlyFailed;

  /**
   * The digests of the texts that earlier turns had, and of those that this turn has had so far.
   */
  private final Set<Long> earlier = new HashSet<>();

  private final Set<Long> seen = new HashSet<>();

  private StepFinder(String typed, boolean onlyFailed) {
    literal = typed.toLowerCase(Locale.ROOT);
    words = Query.parse(typed);
    this.onlyFailed = onlyFailed;
  }

  static JsonNode page(Call call, StoreReader store) throws SQLException {
    var finder = new StepFinder(Filters.words(call.request()), call.flag("failed"));
    if (finder.literal.isEmpty() && !finder.onlyFailed) {
      throw Refusal.ofParameter("q", "Give a text to find, or ask for the steps that failed.");
    }
    String after = call.request().parameter("after");
    Page<StoredTurn> turns =
        store.turns(call.session()).list(new Page.Query(MAX_TURNS, true, after));
    if (after != null && !finder.literal.isEmpty() && !turns.rows().isEmpty()) {
      for (StoredTurn before :
          store
              .turns(call.session())
              .list(new Page.Query(1, false, turns.rows().get(0).summary().turnId()))
              .rows()) {
        finder.recall(call.spans(store, before));
      }
    }
    ObjectNode body = Trees.JSON.createObjectNode();
    ArrayNode data = body.putArray("data");
    long bytes = 0;
    int read = 0;
    while (read < turns.rows().size() && bytes < ENOUGH_BYTES) {
      StoredTurn turn = turns.rows().get(read++);
      if (!finder.onlyFailed || mayHaveFailure(turn.summary())) {
        call.request().lease().close(); // The turn before is done with.
        StoredSpans spans = call.spans(store, turn);
        finder
            .find(spans)
            .forEach(step -> data.add(SearchApi.place(turn.summary().turnId(), step.id())));
        bytes += spans.turn().steps().stream().mapToLong(step -> step.facts.bytes()).sum();
      }
    }
    return body.put(
        "next",
        read < turns.rows().size() || turns.hasMore()
            ? turns.rows().get(read - 1).summary().turnId()
            : null);
  }

  private static boolean mayHaveFailure(Summary turn) {
    return turn.figures().get(Figure.ERRORS) > 0 || turn.outcome() == Outcome.FAILED;
  }

  /** Notes the history so far, which the steps that answer the turn before this page hold. */
  private void recall(StoredSpans spans) throws SQLException {
    for (Step step : Dialogue.of(spans.turn(), null).answering()) {
      texts(spans, step);
    }
  }

  /** Failures come in the order of their end, since a cause ends before what it makes fail. */
  private List<Step> find(StoredSpans spans) throws SQLException {
    earlier.addAll(seen);
    seen.clear();
    var found = new ArrayList<Step>();
    Set<Step> twins = new HashSet<>();
    spans
        .turn()
        .steps()
        .forEach(
            step ->
                step.sameCall().stream()
                    .filter(each -> !each.equals(step) && step.type() != SpanType.OTHER)
                    .forEach(twins::add));
    for (Step step : spans.inStoredOrder()) {
      if (!twins.contains(step)
          && (!onlyFailed || step.outcome() == Outcome.FAILED)
          && (literal.isEmpty() || holdsText(texts(spans, step)))) {
        found.add(step);
      }
    }
    if (onlyFailed && found.stream().anyMatch(step -> step.type() != SpanType.OTHER)) {
      found.removeIf(step -> step.type() == SpanType.OTHER);
    }
    found.sort(onlyFailed ? Step.BY_END : Step.BY_START);
    return found;
  }

  private boolean holdsText(List<String> texts) {
    var terms = new StringJoiner(" |");
    for (String text : texts) {
      String plain = PlainText.of(text);
      if (Stream.of(plain, new Images().takeFrom(text))
          .anyMatch(each -> each.toLowerCase(Locale.ROOT).contains(literal))) {
        return true;
      }
      terms.add(Words.of(Text.head(plain, MAX_ANALYZED_CHARS)).terms());
    }
    return words.isMetBy(terms.toString());
  }

  /**
   * Returns a step's names, error and content. A repeated history would match at every later call,
   * so each message counts only in the first step that has it.
   */
  private List<String> texts(StoredSpans spans, Step step) throws SQLException {
    var texts =
        new ArrayList<>(List.of(SpanId.hex(step.id()), new SpanView(spans.span(step)).name()));
    Stream.of(Fact.AGENT_NAME, Fact.TOOL_NAME, Fact.MCP_SERVER, Fact.MODEL)
        .map(step::get)
        .filter(Objects::nonNull)
        .forEach(texts::add);
    Optional.ofNullable(spans.wholeError(step)).ifPresent(texts::add);
    if (step.type() == SpanType.OTHER && !step.isLookup()) {
      return texts;
    }
    JsonNode content = spans.content(step).toJson(step.describesTool());
    Stream.of("arguments", "result")
        .map(name -> content.path(name).textValue())
        .filter(Objects::nonNull)
        .forEach(texts::add);
    JsonNode input = content.path("input");
    // A user may say the same again, so what follows the last reply is new in any case.
    Stream<JsonNode> latest =
        NewInput.afterLastReply(input).stream().map(input::get).flatMap(StepFinder::textsOf);
    Stream<JsonNode> history =
        Stream.concat(
            Stream.of(content.path("instructions")),
            input.valueStream().flatMap(StepFinder::textsOf));
    Stream.concat(
            latest, history.filter(text -> text.isTextual() && !earlier.contains(digest(text))))
        .filter(text -> text.isTextual() && seen.add(digest(text)))
        .forEach(text -> texts.add(text.textValue()));
    content
        .path("output")
        .valueStream()
        .flatMap(StepFinder::textsOf)
        .filter(JsonNode::isTextual)
        .forEach(
            text -> {
              seen.add(digest(text));
              texts.add(text.textValue());
            });
    return texts;
  }

  private static Stream<JsonNode> textsOf(JsonNode message) {
    return message
        .path("parts")
        .valueStream()
        .flatMap(part -> Stream.of("content", "name", "arguments", "response").map(part::path));
  }

  private static long digest(JsonNode text) {
    return Hashing.farmHashFingerprint64().hashString(text.textValue(), UTF_8).asLong();
  }
}
