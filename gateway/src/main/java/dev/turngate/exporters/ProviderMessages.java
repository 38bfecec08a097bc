package dev.turngate.exporters;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Splitter;
import com.google.common.io.BaseEncoding;
import dev.turngate.content.Trees;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import dev.turngate.privacy.Secrets;
import java.net.URI;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Turns what a provider says into one short line that is safe to log. Some providers quote the key
 * that they refuse: whole, in part, or decoded.
 */
final class ProviderMessages {
  private static final int MAX_CHARS = 300;
  private static final int MAX_READ_CHARS = 4000;
  private static final int MIN_SECRET_CHARS = 4;

  /** A word that shares a run of this length with a secret is hidden. */
  private static final int TELLING_CHARS = 10;

  private static final int STATUS_MESSAGE_FIELD = 2;
  private static final Pattern WORD = Pattern.compile("[^\\s\"'<>,;(){}]+");

  /** Every run of the secrets that would give one away. */
  private final Set<String> runs = new HashSet<>();

  ProviderMessages(Collection<String> headerValues, List<URI> urls) {
    for (String value : headerValues) {
      addSecrets(value.replaceFirst("(?i)^(bearer|basic) ", ""));
      String encoded = value.replaceFirst("(?i)^basic +", "");
      if (!encoded.equals(value) && BaseEncoding.base64().canDecode(encoded)) {
        addSecrets(new String(BaseEncoding.base64().decode(encoded), UTF_8));
      }
    }
    for (URI url : urls) {
      Stream.of(url.getQuery(), url.getRawQuery(), url.getUserInfo())
          .filter(Objects::nonNull)
          .forEach(this::addSecrets);
    }
  }

  private void addSecrets(String text) {
    for (String secret : Splitter.onPattern("[ &=:,;]").split(text)) {
      int length = Math.min(secret.length(), TELLING_CHARS);
      for (int at = 0; length >= MIN_SECRET_CHARS && at + length <= secret.length(); at++) {
        runs.add(secret.substring(at, at + length));
      }
    }
  }

  /**
   * Reads an error's body, which may be a {@code google.rpc.Status}, JSON, a web page or plain
   * text.
   */
  String ofError(Slice body) {
    String text = body.text();
    JsonNode json = Trees.parsed(TextNode.valueOf(text));
    if (!json.isTextual()) {
      var strings = new StringJoiner(" ");
      addStrings(json, strings);
      return clean(strings.toString());
    }
    boolean isStatus =
        text.startsWith("\b")
            || text.startsWith("\u0012"); // These are the tags of its first two fields.
    return clean(
        isStatus
            ? statusMessage(body)
            : Text.head(json.textValue(), MAX_READ_CHARS).replaceAll("<[^<>]*>", " "));
  }

  private static void addStrings(JsonNode json, StringJoiner strings) {
    if (json.isTextual()) {
      strings.add(json.textValue());
    }
    json.forEach(member -> addStrings(member, strings));
  }

  private static String statusMessage(Slice body) {
    try {
      return new Fields(body, STATUS_MESSAGE_FIELD).text(STATUS_MESSAGE_FIELD);
    } catch (MalformedException e) {
      return "";
    }
  }

  String clean(String text) {
    String masked =
        WORD.matcher(Secrets.API_KEYS.mask(Text.head(text, MAX_READ_CHARS)))
            .replaceAll(
                word ->
                    runs.stream().anyMatch(word.group()::contains)
                        ? "[REDACTED]"
                        : Matcher.quoteReplacement(word.group()));
    return Text.head(masked.replaceAll("[\\s\\p{C}]+", " ").strip(), MAX_CHARS);
  }
}
