package dev.turngate.store;

import com.google.common.base.Utf8;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Text;
import dev.turngate.search.Document;
import dev.turngate.search.PlainText;
import dev.turngate.search.Words;
import dev.turngate.turn.Step;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the words of a turn's tool calls for the search index. */
final class ToolArguments {
  private static final Logger log = LoggerFactory.getLogger(ToolArguments.class);

  /** A turn's calls share this much of its document. */
  private static final int BYTES_PER_TURN = 700_000;

  /** A call's section takes about this much besides its arguments. */
  private static final int BYTES_PER_CALL = 40;

  private static final int MAX_CHARS = 4000;
  private static final int MIN_CHARS = 30;

  private ToolArguments() {}

  /**
   * Returns the terms of each call's arguments, by span id. A turn that is stored in pieces must
   * not have all its spans read for each piece, so the calls that are unchanged keep their terms.
   */
  static Map<Long, String> read(
      StoredSpans spans, @Nullable Document before, Predicate<Step> isUnchanged)
      throws SQLException {
    Map<Long, String> known = before == null ? Map.of() : before.arguments();
    List<Step> calls =
        spans.inStoredOrder().stream().filter(step -> step.type() == SpanType.TOOL).toList();
    Map<Long, String> terms = new HashMap<>();
    int bytesLeft = BYTES_PER_TURN;
    for (int i = 0; i < calls.size() && bytesLeft > 0; i++) {
      Step call = calls.get(i);
      String own = known.get(call.id());
      if (own == null || !isUnchanged.test(call)) {
        // With their stems, terms take up to twice the text.
        int share =
            Math.max(
                MIN_CHARS,
                Math.min(MAX_CHARS, (bytesLeft / (calls.size() - i) - BYTES_PER_CALL) / 2));
        own = Words.of(Text.head(text(spans, call), share)).terms();
      }
      terms.put(call.id(), own);
      bytesLeft -= BYTES_PER_CALL + Utf8.encodedLength(own);
    }
    return terms;
  }

  private static String text(StoredSpans spans, Step call) throws SQLException {
    try {
      String arguments =
          StoredSpans.contentBytes(call) > QuestionAndAnswer.MAX_SPAN_BYTES
              ? null
              : spans.content(call).arguments();
      return arguments == null ? "" : PlainText.valuesOf(arguments);
    } catch (RuntimeException e) {
      log.debug("A tool's arguments could not be read; its turn is stored all the same", e);
      return "";
    }
  }
}
