package dev.turngate.route;

import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.types.SimpleType;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelVariableResolver;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A route's {@code when}: a CEL expression whose types have been checked. Any thread may use it.
 */
public final class Condition {
  private static final Map<String, Variable> VARIABLES =
      Variable.ALL.stream().collect(Collectors.toMap(Variable::path, each -> each));

  private static final Cel CEL = environment();

  private final CelRuntime.Program program;

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  public Condition(String expression) {
    try {
      program = CEL.createProgram(CEL.compile(expression).getAst());
    } catch (CelValidationException e) {
      CelIssue issue = e.getErrors().get(0);
      String problem =
          issue.getMessage().startsWith("undeclared reference to 'turn'")
              ? "no such field; there are "
                  + Variable.ALL.stream().map(Variable::path).collect(Collectors.joining(", "))
              : issue.getMessage();
      throw new IllegalArgumentException(
          "at character " + (issue.getSourceLocation().getColumn() + 1) + ": " + problem, e);
    } catch (CelEvaluationException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    checkOutcomes(expression);
  }

  /** The types allow any string, but a misspelt outcome would quietly never match. */
  private static void checkOutcomes(String expression) {
    Matcher compared =
        Pattern.compile(
                "turn\\.outcome\\s*[=!]=\\s*[\"'](?!(?:completed|failed|cancelled|incomplete|in_progress)[\"'])")
            .matcher(expression);
    if (compared.find()) {
      throw new IllegalArgumentException(
          "turn.outcome is completed, failed, cancelled, incomplete or in_progress");
    }
  }

  private static Cel environment() {
    var builder =
        CelFactory.plannerCelBuilder()
            .setOptions(CelOptions.current().enableHeterogeneousNumericComparisons(true).build())
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .setResultType(SimpleType.BOOL);
    Variable.ALL.forEach(variable -> builder.addVar(variable.path(), variable.type()));
    return builder.build();
  }

  /** Returns null if the answer rests on something unknown, or on a key that a map lacks. */
  @Nullable Boolean test(Function<Variable, @Nullable Object> values) {
    try {
      CelVariableResolver resolver = name -> Optional.ofNullable(VARIABLES.get(name)).map(values);
      return program.eval(resolver) instanceof Boolean answer ? answer : null;
    } catch (CelEvaluationException e) {
      return null;
    }
  }
}
