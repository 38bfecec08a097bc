package dev.turngate.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Value;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.InstrumentationScope;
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

  private static final Pattern USAGE_KEY = Pattern.compile("[a-z_.]{1,100}");
  private static final Pattern DIGITS = Pattern.compile("\\d{1,12}");
  private static final CharMatcher OF_ID = CharMatcher.inRange('!', '~');
  private static final int MAX_ID_CHARS = 256;

  /** No name is longer than this in UTF-8. */
  private static final int MAX_NAME_BYTES = 400;

  private static final Pattern USAGE_JSON =
      Pattern.compile("\\{(\"[A-Za-z_]{1,40}+\": ?+|\\d{1,12}+|null|[{}, ]){0,200}+");

  private static final Pattern FEW_WORDS =
      Pattern.compile("(?s)(?=.{0,100}$)[^\\s\\p{Cc}]*+( [^\\s\\p{Cc}]++){0,7}+");

  /** Written by a programmer, as in {@code ai.generateText} or {@code HTTP/1.1}. */
  private static final Pattern CODE = Pattern.compile("[\\w.:/{}<>+-]{0,100}");

  private static final Set<String> OPERATIONS =
      Set.of("invoke_agent", "create_agent", "chat", "execute_tool", "embeddings", "tools/call");

  /** This changes no text, but leaves out the fields of a value that OTLP does not have. */
  private static final Rewrite AS_KNOWN = Redaction.trimming(Long.MAX_VALUE);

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
    String lower = Ascii.toLowerCase(key);
    return (lower.contains("usage") || lower.contains("tokens") || lower.contains("token_count"))
        && USAGE_KEY.matcher(lower).matches();
  }

  /** A name is one long id, or a few words on one line. A prompt is rarely either. */
  static boolean isName(String text) {
    return (text.length() <= MAX_ID_CHARS && OF_ID.matchesAllOf(text))
        || FEW_WORDS.matcher(text).matches();
  }

  @Override
  public @Nullable Attribute attribute(Attribute attribute) {
    String key = attribute.key();
    Value value = Value.of(attribute.value());
    boolean kept = KEYS.contains(key) ? isPlain(value) : isUsageKey(key) && isCounts(value);
    return kept || keep.contains(key) ? AS_KNOWN.attribute(attribute) : null;
  }

  private static boolean isPlain(Value value) {
    return switch (value.kind()) {
      case AnyValue.STRING_VALUE_FIELD_NUMBER ->
          value.encoded().length() <= MAX_NAME_BYTES && isName(value.encoded().text());
      case AnyValue.BOOL_VALUE_FIELD_NUMBER,
          AnyValue.INT_VALUE_FIELD_NUMBER,
          AnyValue.DOUBLE_VALUE_FIELD_NUMBER ->
          true;
      case AnyValue.ARRAY_VALUE_FIELD_NUMBER ->
          value.members().size() <= 8
              && value.members().stream()
                  .map(Value::of)
                  .allMatch(
                      each -> each.kind() != AnyValue.ARRAY_VALUE_FIELD_NUMBER && isPlain(each));
      default -> false;
    };
  }

  private static boolean isCounts(Value value) {
    return switch (value.kind()) {
      case AnyValue.INT_VALUE_FIELD_NUMBER, AnyValue.DOUBLE_VALUE_FIELD_NUMBER -> true;
      case AnyValue.STRING_VALUE_FIELD_NUMBER ->
          DIGITS.matcher(value.encoded().text()).matches()
              || USAGE_JSON.matcher(value.encoded().text()).matches();
      default -> false;
    };
  }

  @Override
  public @Nullable Slice body(Slice body) {
    return null;
  }

  @Override
  public @Nullable String text(Slice owner, FieldDescriptor field, String text) {
    Descriptor type = field.getContainingType();
    return switch (field.getName()) {
      case "name" ->
          type.equals(Span.getDescriptor())
              ? code(text) != null ? text : spanName(text, owner)
              : type.equals(InstrumentationScope.getDescriptor())
                  ? isName(text) ? text : null
                  : code(text);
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
   * Some SDKs name a span after its task. A name that is not code stays only if it says what is
   * kept anyway.
   */
  private String spanName(String sent, Slice span) {
    Map<String, String> kept = new HashMap<>();
    Attribute.allOf(span).stream()
        .filter(each -> attribute(each) != null)
        .forEach(each -> kept.put(each.key(), each.string()));
    String[] words = sent.split(" ", 2);
    if ((OPERATIONS.contains(words[0]) || kept.containsValue(words[0]))
        && kept.containsValue(words[words.length - 1])) {
      return sent;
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
