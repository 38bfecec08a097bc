package dev.turngate.mcp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.otlp.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tool's answer, which takes rows for as long as it stays small enough for a model's context. */
final class Answer {
  /** This is about 6,000 tokens, well below what coding agents accept from one call. */
  static final int MAX_CHARS = 20_000;

  /** Ids and names are no longer than this, and any other text is cut to it. */
  static final int MAX_TEXT_CHARS = 1024;

  final ObjectNode body = Trees.JSON.createObjectNode();
  private final String rowsName;
  private long chars;

  Answer(String rowsName) {
    this.rowsName = rowsName;
  }

  /** Adds the row and returns true, unless the answer is full. */
  boolean add(ObjectNode row) {
    Trees.replaceTexts(row, text -> Text.head(text, MAX_TEXT_CHARS));
    chars += row.toString().length();
    boolean fits = chars <= MAX_CHARS || !body.has(rowsName);
    if (fits) {
      body.withArrayProperty(rowsName).add(row);
    }
    return fits;
  }

  /** Adds rows from an index on. If some are left, the cursor is the index of the first of them. */
  ObjectNode page(List<ObjectNode> rows, int from) {
    int next = from;
    while (next < rows.size() && add(rows.get(next))) {
      next++;
    }
    return finish(next < rows.size() ? Integer.toString(next) : null);
  }

  ObjectNode finish(@Nullable String cursor) {
    body.withArrayProperty(rowsName);
    return cursor == null ? body : body.put("next_cursor", cursor);
  }
}
