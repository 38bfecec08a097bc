package dev.turngate.access;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What a caller may do, and where. The first project is the one used when none is named. */
public record Grant(List<String> projects, Set<Scope> scopes) {
  public static final String DEFAULT_PROJECT = "default";
  public static final Pattern PROJECT_NAME = Pattern.compile("[\\w.-]{1,64}");

  /** Every caller's, where there are no keys. */
  static final Grant OPEN = new Grant(List.of(DEFAULT_PROJECT), Set.of(Scope.values()));

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  public Grant {
    if (projects.isEmpty() || !projects.stream().allMatch(PROJECT_NAME.asMatchPredicate())) {
      throw new IllegalArgumentException(
          "a project's name has up to 64 letters, digits, _ . and -");
    }
    if (scopes.isEmpty()) {
      throw new IllegalArgumentException("needs scopes, from " + List.of(Scope.values()));
    }
    if (projects.size() > 1 && scopes.contains(Scope.INGEST)) {
      throw new IllegalArgumentException("a key with the scope ingest has one project");
    }
  }

  public boolean allows(Scope scope) {
    return scopes.contains(scope) || (scope == Scope.TRACES_READ && allows(Scope.AGENTS_READ));
  }
}
