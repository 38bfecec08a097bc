package dev.turngate.process;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.turngate.otlp.SpanView;
import dev.turngate.settings.Expression;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Drops the spans of which a condition is true. A span for which it cannot be worked out is kept.
 */
public final class Filter implements Processor {
  private static final String PROJECT = "project";

  /** These words are in the order of OTLP's numbers. */
  private static final List<String> KINDS =
      List.of("unspecified", "internal", "server", "client", "producer", "consumer");

  private static final List<String> STATUSES = List.of("unset", "ok", "error");

  record Field(CelType type, Function<SpanView, Object> read) {}

  private static final Map<String, Field> FIELDS =
      ImmutableMap.of(
          "span.name", new Field(SimpleType.STRING, SpanView::name),
          "span.kind", new Field(SimpleType.STRING, span -> word(KINDS, span.kind())),
          "span.status", new Field(SimpleType.STRING, span -> word(STATUSES, span.statusCode())),
          "span.duration",
              new Field(
                  SimpleType.DURATION,
                  span -> Duration.ofNanos(span.endNanos() - span.startNanos())),
          "span.is_root", new Field(SimpleType.BOOL, span -> span.parentId() == 0),
          "scope.name", new Field(SimpleType.STRING, SpanView::scopeName));

  private final Map<String, Field> fields = new LinkedHashMap<>(FIELDS);
  private final Expression drop;

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  public Filter(String condition) {
    fields.putAll(AttributeFields.MAPS);
    Map<String, CelType> types = new LinkedHashMap<>(Maps.transformValues(fields, Field::type));
    types.put(PROJECT, SimpleType.STRING);
    drop =
        new Expression(
            condition,
            types,
            tree -> {
              Map<String, Field> single = AttributeFields.replaceLookups(tree);
              fields.putAll(single);
              return Maps.transformValues(single, Field::type);
            });
    Expression.checkWords(condition, "span.kind", KINDS);
    Expression.checkWords(condition, "span.status", STATUSES);
  }

  private static String word(List<String> words, int number) {
    return words.get(number >= 0 && number < words.size() ? number : 0);
  }

  @Override
  public Pass begin(String project) {
    return item -> {
      var span = new SpanView(item);
      Boolean drops =
          drop.test(
              name -> {
                Field field = fields.get(name);
                return field != null
                    ? field.read().apply(span)
                    : name.equals(PROJECT) ? project : null;
              });
      return Boolean.TRUE.equals(drops) ? null : item;
    };
  }
}
