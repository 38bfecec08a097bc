package dev.turngate.process;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cel.common.CelMutableAst;
import dev.cel.common.Operator;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.ast.CelMutableExpr;
import dev.cel.common.navigation.CelNavigableMutableAst;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.NullValue;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Attributes as a filter reads them. CEL copies a whole map at each use, prompts and all, and
 * throws for a missing key. So each key that a condition names becomes a variable of its own, which
 * is null where the span lacks it, as in the Collector.
 */
final class AttributeFields {
  private static final Map<String, Function<SpanView, Attributes>> OWNERS =
      ImmutableMap.of(
          "span.attributes",
          SpanView::attributes,
          "resource.attributes",
          span -> span.item().envelope().ofResource());

  /** The whole maps, for a condition that goes through their keys. */
  static final Map<String, Filter.Field> MAPS =
      Maps.transformValues(
          OWNERS,
          owner ->
              new Filter.Field(
                  MapType.create(SimpleType.STRING, SimpleType.DYN),
                  span -> all(owner.apply(span))));

  private AttributeFields() {}

  /**
   * Replaces each {@code map["key"]} and {@code "key" in map} with a variable, and returns those by
   * name.
   */
  static Map<String, Filter.Field> replaceLookups(CelMutableAst tree) {
    Map<String, Filter.Field> fields = new HashMap<>();
    for (var node :
        CelNavigableMutableAst.fromAst(tree)
            .getRoot()
            .allNodes()
            .filter(each -> each.getKind() == Kind.CALL)
            .toList()) {
      var call = node.expr().call();
      boolean isTest = call.function().equals(Operator.IN.getFunction());
      if (isTest || call.function().equals(Operator.INDEX.getFunction())) {
        var owner = OWNERS.get(path(call.args().get(isTest ? 1 : 0)));
        CelMutableExpr name = call.args().get(isTest ? 0 : 1);
        if (owner != null && name.getKind() == Kind.CONSTANT) {
          Key key = Key.of(name.constant().stringValue());
          String variable = "@" + fields.size();
          node.expr().setIdent(CelMutableExpr.CelMutableIdent.create(variable));
          fields.put(
              variable,
              isTest
                  ? new Filter.Field(SimpleType.BOOL, span -> owner.apply(span).has(key))
                  : new Filter.Field(SimpleType.DYN, span -> plain(owner.apply(span).get(key))));
        }
      }
    }
    return fields;
  }

  private static String path(CelMutableExpr name) {
    return switch (name.getKind()) {
      case IDENT -> name.ident().name();
      case SELECT -> path(name.select().operand()) + "." + name.select().field();
      default -> "";
    };
  }

  private static Map<String, Object> all(Attributes attributes) {
    Map<String, Object> all = new HashMap<>();
    attributes.forEachNamed(Key.of(""), (name, value) -> all.put(name, plain(value)));
    return all;
  }

  private static Object plain(@Nullable Value value) {
    return Objects.requireNonNullElse(value == null ? null : value.scalar(), NullValue.NULL_VALUE);
  }
}
