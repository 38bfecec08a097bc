package dev.turngate.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Message;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.InstrumentationScope;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps structure, timing, names and usage. Whatever it does not know to be one of those goes. */
final class AllowList implements Rewrite {
  private static final Set<String> KEYS = readKeys();

  private static final Pattern USAGE_KEY =
      Pattern.compile("(?i)(?=.*(usage|tokens|token_count))[a-z_.]{1,100}");
  private static final Pattern USAGE_JSON =
      Pattern.compile("\\{(\"[A-Za-z_]{1,40}+\": ?+|\\d{1,12}+|null|[{}, ]){0,200}+");

  /** A few words on one line, or one long id. A prompt is rarely either. */
  private static final Pattern NAME =
      Pattern.compile("(?s)(?=.{0,100}$)[^\\s\\p{Cc}]*+( [^\\s\\p{Cc}]++){0,7}+|[!-~]{1,256}");

  /** Written by a programmer, as in {@code ai.generateText} or {@code HTTP/1.1}. */
  private static final Pattern CODE = Pattern.compile("[\\w.:/{}<>+-]{0,100}");

  private static final Set<String> OPERATIONS =
      Set.of("invoke_agent", "create_agent", "chat", "execute_tool", "embeddings", "tools/call");

  private final Set<String> keep;

  /** {@code keep} names further attributes, which leave whatever they hold. */
  AllowList(Set<String> keep) {
    this.keep = keep;
  }

  /** Whether a pair of metadata may leave, which it may if an attribute of that name would. */
  static boolean allows(Set<String> keep, String key, String value) {
    return keep.contains(key) || (KEYS.contains(key) && isName(value));
  }

  private static Set<String> readKeys() {
    try (InputStream in =
        Objects.requireNonNull(AllowList.class.getResourceAsStream("allowed.txt"))) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .collect(Collectors.toSet());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean isUsageKey(String key) {
    return USAGE_KEY.matcher(key).matches();
  }

  static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  @Override
  public @Nullable KeyValue attribute(KeyValue attribute) {
    AnyValue value = attribute.getValue();
    boolean kept =
        KEYS.contains(attribute.getKey())
            ? isPlain(value)
            : isUsageKey(attribute.getKey()) && isCounts(value);
    return kept || keep.contains(attribute.getKey()) ? attribute : null;
  }

  private static boolean isPlain(AnyValue value) {
    return switch (value.getValueCase()) {
      case STRING_VALUE -> isName(value.getStringValue());
      case BOOL_VALUE, INT_VALUE, DOUBLE_VALUE -> true;
      case ARRAY_VALUE ->
          value.getArrayValue().getValuesCount() <= 8
              && value.getArrayValue().getValuesList().stream()
                  .allMatch(each -> !each.hasArrayValue() && isPlain(each));
      default -> false;
    };
  }

  private static boolean isCounts(AnyValue value) {
    String text = value.getStringValue();
    return value.hasIntValue()
        || value.hasDoubleValue()
        || text.matches("\\d{1,12}")
        || USAGE_JSON.matcher(text).matches();
  }

  @Override
  public @Nullable AnyValue body(AnyValue body) {
    return null;
  }

  @Override
  public @Nullable String text(Message owner, String field, String text) {
    return switch (field) {
      case "name" ->
          owner instanceof Span span
              ? spanName(span)
              : owner instanceof InstrumentationScope ? isName(text) ? text : null : code(text);
      case "version", "event_name", "severity_text", "unit" -> code(text);
      case "schema_url" ->
          text.matches("https://opentelemetry\\.io/schemas/[\\d.]{1,20}") ? text : null;
      default -> null;
    };
  }

  private static @Nullable String code(String text) {
    return CODE.matcher(text).matches() ? text : null;
  }

  /**
   * Some SDKs name a span after its task. A name stays if it is code, or says only what is kept
   * anyway.
   */
  private String spanName(Span span) {
    Map<String, String> kept = new HashMap<>();
    span.getAttributesList().stream()
        .filter(each -> attribute(each) != null)
        .forEach(each -> kept.put(each.getKey(), each.getValue().getStringValue()));
    String[] words = span.getName().split(" ", 2);
    if (code(span.getName()) != null
        || ((OPERATIONS.contains(words[0]) || kept.containsValue(words[0]))
            && kept.containsValue(words[words.length - 1]))) {
      return span.getName();
    }
    String name =
        switch (kept.getOrDefault("turngate.span.type", "")) {
          case "agent" -> "invoke_agent " + kept.getOrDefault("turngate.agent.name", "");
          case "generation" -> "chat " + kept.getOrDefault("gen_ai.request.model", "");
          case "tool" -> "execute_tool " + kept.getOrDefault("turngate.tool.name", "");
          default -> "span";
        };
    return name.strip();
  }
}
