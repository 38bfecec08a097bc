package dev.turngate.search;

import com.google.common.base.Utf8;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the {@link Document} of one turn. */
public final class DocumentWriter {
  /** Later steps have a section only if they have something new to be found by. */
  private static final int MAX_STEPS_BY_ID = 5000;

  /** PostgreSQL indexes at most 1 MB of a row. Words stop before that, to leave room for tags. */
  private static final int MAX_BYTES = 1_000_000;

  private static final int MAX_BYTES_WITH_WORDS = 900_000;

  private final StringBuilder text = new StringBuilder();
  private final Set<String> tags = new HashSet<>();
  private final Set<String> errorsOfCalls = new HashSet<>();
  private final Set<List<String>> namedErrors = new HashSet<>();
  private final Map<String, String> names = new HashMap<>();
  private final StringBuilder section = new StringBuilder();
  private long bytes;

  /** Begins with what is said of the turn as a whole. */
  public DocumentWriter(TurnKey key, Summary turn, String outcome, String question, String answer) {
    text.append(Tag.PROJECT.of(key.project()));
    tag(Tag.OUTCOME.of(outcome));
    tag(Tag.SESSION.of(turn.sessionId()));
    tag(Tag.ID.of(turn.turnId()));
    tag(Tag.ID.of(key.traceId().hex()));
    tag(Tag.ROOT_AGENT.of(turn.agentId()));
    tag(Tag.AGENT.of(turn.agentId()));
    if (turn.model() != null) {
      tag(Tag.MODEL.of(turn.model()));
    }
    if (turn.figures().get(Figure.LOOPS) > 0) {
      tag(Tag.LOOPED.of(""));
    }
    Stream.concat(
            Stream.of(
                turn.sessionId(),
                turn.turnId(),
                key.traceId().hex(),
                turn.agentId(),
                turn.agentName(),
                question,
                answer),
            turn.metadata().values().stream())
        .filter(Objects::nonNull)
        .forEach(each -> words(Words.of(PlainText.of(each)).terms()));
    endSection();
  }

  /**
   * Adds the steps and returns the document.
   *
   * @param arguments the terms of tools' arguments, by span id
   * @param withIds whether steps are found by their ids, as a score may need
   */
  public Document withSteps(List<Step> steps, Map<Long, String> arguments, boolean withIds) {
    steps.stream()
        .filter(DocumentWriter::isCall)
        .forEach(call -> errorsOfCalls.add(call.get(Fact.ERROR)));
    for (int i = 0; i < steps.size(); i++) {
      add(steps.get(i), arguments.get(steps.get(i).id()), withIds && i < MAX_STEPS_BY_ID);
    }
    return new Document(text.toString());
  }

  private void add(Step step, @Nullable String arguments, boolean withId) {
    tagCall(step);
    String error = step.get(Fact.ERROR);
    // An error that travelled up is found where it arose, and one that repeats where it first came.
    if (error != null
        && (isCall(step) || !errorsOfCalls.contains(error))
        && namedErrors.add(List.of(nameOf(step), error))) {
      words(Words.of(PlainText.of(error)).terms());
    }
    if (!section.isEmpty() || arguments != null) {
      words(names.computeIfAbsent(nameOf(step), name -> Words.of(name).terms()));
    }
    if (withId && step.responseId() != null) {
      tag(Tag.RESPONSE.of(step.responseId()));
    }
    if (arguments != null) {
      words(Document.ARGUMENTS + arguments);
    }
    if (withId || !section.isEmpty()) {
      section.insert(0, " " + Tag.ofSpan(step.id()));
      endSection();
    }
  }

  private static boolean isCall(Step step) {
    return step.type() == SpanType.GENERATION || step.type() == SpanType.TOOL;
  }

  private static String nameOf(Step step) {
    Stream<@Nullable String> names =
        switch (step.type()) {
          case AGENT -> Stream.of(step.agentId(), step.get(Fact.AGENT_NAME));
          case TOOL -> Stream.of(step.get(Fact.MCP_SERVER), step.get(Fact.TOOL_NAME));
          default -> Stream.empty();
        };
    return names.filter(Objects::nonNull).distinct().collect(Collectors.joining(" "));
  }

  /** Models, tools and servers are tagged where usage reports count them. */
  private void tagCall(Step step) {
    if (step.type() == SpanType.AGENT) {
      tag(Tag.AGENT.of(step.agentId()));
      Optional.ofNullable(step.get(Fact.AGENT_NAME)).map(Tag.AGENT::of).ifPresent(this::tag);
    }
    boolean failed = step.outcome() == Outcome.FAILED;
    if (step.type() == SpanType.GENERATION || step.counted().isKnown()) {
      tagCall(Tag.MODEL, step.countedModel(), failed && step.type() == SpanType.GENERATION);
    }
    if (step.type() == SpanType.TOOL) {
      tagCall(Tag.TOOL, step.toolName(), failed);
      Optional.ofNullable(step.get(Fact.MCP_SERVER))
          .ifPresent(label -> tagCall(Tag.SERVER, label, failed));
    }
  }

  private void tagCall(Tag kind, String name, boolean failed) {
    for (String each : List.of(name, Tag.ANY)) {
      tag(kind.of(each));
      if (failed) {
        tag(kind.ofFailed(each));
      }
    }
  }

  /** Only the first step that has a tag gets it. */
  private void tag(String tag) {
    if (tags.add(tag)) {
      section.append(' ').append(tag);
    }
  }

  private void words(String terms) {
    if (!terms.isEmpty()
        && bytes + Utf8.encodedLength(section) + Utf8.encodedLength(terms) < MAX_BYTES_WITH_WORDS) {
      section.append(terms).append(Document.END_OF_TEXT);
    }
  }

  private void endSection() {
    bytes += Utf8.encodedLength(section);
    if (bytes < MAX_BYTES) {
      text.append(section);
    }
    section.setLength(0);
  }
}
