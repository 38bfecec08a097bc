package dev.turngate.settings;

import com.google.common.collect.Iterables;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelIssue;
import dev.cel.common.CelMutableAst;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelVariableResolver;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A condition in CEL whose types have been checked. Any thread may use it. */
public final class Expression {
  private final CelRuntime.Program program;
  private final Set<String> used;

  /**
   * Throws {@link IllegalArgumentException} with a message for the user. {@code rewrite} may
   * replace parts of the parsed condition with further variables, and returns their types.
   */
  public Expression(
      String text,
      Map<String, CelType> variables,
      Function<CelMutableAst, Map<String, CelType>> rewrite) {
    var builder =
        CelFactory.plannerCelBuilder()
            .setOptions(CelOptions.current().enableHeterogeneousNumericComparisons(true).build())
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .setResultType(SimpleType.BOOL);
    variables.forEach(builder::addVar);
    Cel cel = builder.build();
    try {
      var checked = cel.compile(text).getAst();
      var tree = CelMutableAst.fromCelAst(cel.parse(text).getAst());
      rewrite.apply(tree).forEach(builder::addVar);
      program = cel.createProgram(builder.build().check(tree.toParsedAst()).getAst());
      used =
          CelNavigableAst.fromAst(checked)
              .getRoot()
              .allNodes()
              .flatMap(node -> checked.getReference(node.id()).stream())
              .map(reference -> reference.name())
              .collect(Collectors.toSet());
    } catch (CelValidationException e) {
      CelIssue issue = e.getErrors().get(0);
      boolean isField =
          variables.keySet().stream()
              .anyMatch(
                  name ->
                      issue
                          .getMessage()
                          .startsWith("undeclared reference to '" + name.split("\\.", 2)[0] + "'"));
      throw new IllegalArgumentException(
          "at character %d: %s"
              .formatted(
                  issue.getSourceLocation().getColumn() + 1,
                  isField
                      ? "no such field; there are " + String.join(", ", variables.keySet())
                      : issue.getMessage()),
          e);
    } catch (CelEvaluationException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** The types allow any string, but a misspelt one would quietly never match. */
  public static void checkWords(String text, String variable, List<String> words) {
    String other = "[\"'](?!(?:" + String.join("|", words) + ")[\"'])";
    if (Pattern.compile(Pattern.quote(variable) + "\\s*[=!]=\\s*" + other).matcher(text).find()) {
      throw new IllegalArgumentException(
          "%s is %s or %s"
              .formatted(
                  variable,
                  String.join(", ", words.subList(0, words.size() - 1)),
                  Iterables.getLast(words)));
    }
  }

  public boolean uses(String variable) {
    return used.contains(variable);
  }

  /** Returns null if the answer rests on a value that is null, or on a key that a map lacks. */
  public @Nullable Boolean test(Function<String, @Nullable Object> values) {
    try {
      CelVariableResolver resolver = name -> Optional.ofNullable(values.apply(name));
      return program.eval(resolver) instanceof Boolean answer ? answer : null;
    } catch (CelEvaluationException e) {
      return null;
    }
  }
}
