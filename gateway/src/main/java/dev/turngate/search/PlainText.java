package dev.turngate.search;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Images;
import dev.turngate.content.Trees;
import java.util.StringJoiner;

/** Text as a reader sees it: JSON has its escapes resolved, and images are left out. */
public final class PlainText {
  private PlainText() {}

  public static String of(String text) {
    var plain = new StringJoiner("\n");
    add(TextNode.valueOf(text), plain);
    return plain.toString();
  }

  private static void add(JsonNode sent, StringJoiner plain) {
    JsonNode value = Trees.parsed(sent);
    if (value.isArray()) {
      value.forEach(each -> add(each, plain));
    } else if (value.isObject()) {
      value.forEachEntry((key, each) -> add(each, plain.add(key)));
    } else {
      plain.add(new Images().takeFrom(value.asText()));
    }
  }
}
