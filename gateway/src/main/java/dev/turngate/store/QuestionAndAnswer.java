package dev.turngate.store;

import dev.turngate.content.Content;
import dev.turngate.otlp.Text;
import dev.turngate.turn.Dialogue;
import dev.turngate.turn.Step;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the user asked in a turn, and the final answer. Each is empty where no span says. */
public record QuestionAndAnswer(String question, String answer) {
  private static final Logger log = LoggerFactory.getLogger(QuestionAndAnswer.class);

  private static final int PREVIEW_CHARS = 200;
  private static final int SEARCHED_CHARS = 20_000;

  /** The writer reads no larger span, so that no span can hold it up. */
  static final long MAX_SPAN_BYTES = 4 << 20;

  /** Returns as much of the root agents' question and answer as is searched. */
  static QuestionAndAnswer of(StoredSpans spans) throws SQLException {
    QuestionAndAnswer whole = of(spans, null, MAX_SPAN_BYTES);
    return new QuestionAndAnswer(
        Text.clean(Text.head(whole.question, SEARCHED_CHARS)),
        Text.clean(Text.head(whole.answer, SEARCHED_CHARS)));
  }

  /** Reads a subagent's question and answer, or for null the root agents'. */
  public static QuestionAndAnswer of(StoredSpans spans, @Nullable Step subagent, long maxSpanBytes)
      throws SQLException {
    var dialogue = Dialogue.of(spans.turn(), subagent);
    return new QuestionAndAnswer(
        first(spans, Content::question, maxSpanBytes, dialogue.asking()),
        first(spans, Content::answer, maxSpanBytes, dialogue.answering()));
  }

  private static String first(
      StoredSpans spans, Function<Content, String> read, long maxBytes, List<Step> sources)
      throws SQLException {
    for (Step step : sources) {
      try {
        String text =
            StoredSpans.contentBytes(step) > maxBytes ? "" : read.apply(spans.content(step));
        if (!text.isEmpty()) {
          return text;
        }
      } catch (RuntimeException e) {
        log.debug("A span's content could not be read; its turn is stored all the same", e);
      }
    }
    return "";
  }

  QuestionAndAnswer previews() {
    return new QuestionAndAnswer(preview(question), preview(answer));
  }

  /** The first words, on one line. */
  public static String preview(String text) {
    String line = Text.head(text, 2 * PREVIEW_CHARS).strip().replaceAll("\\s+", " ");
    return line.length() > PREVIEW_CHARS ? Text.head(line, PREVIEW_CHARS) + "…" : line;
  }
}
