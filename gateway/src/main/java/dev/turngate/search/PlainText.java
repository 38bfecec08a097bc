package dev.turngate.search;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Images;
import dev.turngate.content.Trees;
import java.util.StringJoiner;

/** Text as a reader sees it: JSON has its escapes resolved, and images are left out. */
public final class PlainText {
  /** JSON may hold JSON in its strings, so the parser's own limit does not bound the depth. */
  private static final int MAX_DEPTH = 64;

  private final StringJoiner plain = new StringJoiner("\n");
  private final boolean withKeys;

  private PlainText(boolean withKeys) {
    this.withKeys = withKeys;
  }

  public static String of(String text) {
    return new PlainText(true).add(TextNode.valueOf(text), 0).toString();
  }

  /** Leaves out the keys of JSON objects as well. */
  public static String valuesOf(String text) {
    return new PlainText(false).add(TextNode.valueOf(text), 0).toString();
  }

  private StringJoiner add(JsonNode sent, int depth) {
    JsonNode value = depth < MAX_DEPTH ? Trees.parsed(sent) : sent;
    if (!value.isContainerNode() || depth == MAX_DEPTH) {
      return plain.add(new Images().takeFrom(Trees.text(value)));
    }
    if (withKeys && value.isObject()) {
      value.forEachEntry(
          (key, each) -> {
            plain.add(key);
            add(each, depth + 1);
          });
    } else {
      value.forEach(each -> add(each, depth + 1));
    }
    return plain;
  }
}
