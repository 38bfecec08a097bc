package dev.turngate.route;

import com.google.common.collect.Maps;
import dev.turngate.settings.Expression;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A condition on a turn, as in a route's {@code when}. Any thread may use it. */
public final class Condition {
  private final Map<String, Variable> variables;
  private final Expression expression;

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  public Condition(String text) {
    this(text, Variable.ALL);
  }

  Condition(String text, List<Variable> known) {
    variables = Maps.uniqueIndex(known, Variable::path);
    expression =
        new Expression(text, Maps.transformValues(variables, Variable::type), tree -> Map.of());
    Expression.checkWords(
        text,
        "turn.outcome",
        List.of("completed", "failed", "cancelled", "incomplete", "in_progress"));
  }

  boolean uses(Variable variable) {
    return expression.uses(variable.path());
  }

  /** Returns null if the answer rests on something unknown, or on a key that a map lacks. */
  @Nullable Boolean test(Function<Variable, @Nullable Object> values) {
    return expression.test(
        name -> {
          Variable variable = variables.get(name);
          return variable == null ? null : values.apply(variable);
        });
  }
}
