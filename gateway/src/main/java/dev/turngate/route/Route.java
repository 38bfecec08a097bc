package dev.turngate.route;

import dev.turngate.privacy.Privacy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry under {@code routes}. */
public record Route(
    @Nullable Condition when, @Nullable Sample sample, Privacy privacy, List<String> to) {

  public boolean takes(Subject turn) {
    return Boolean.TRUE.equals(test(turn));
  }

  /** Returns null if the answer rests on something unknown. */
  @Nullable Boolean test(Subject turn) {
    Boolean matches = when == null ? Boolean.TRUE : when.test(variable -> variable.read(turn));
    if (sample == null || Boolean.FALSE.equals(matches)) {
      return matches;
    }
    Boolean kept = sample.keeps(turn);
    return Boolean.TRUE.equals(kept) ? matches : kept;
  }

  /**
   * Logs and metrics belong to no turn, so only their project is known. Null if that does not
   * settle it.
   */
  @Nullable Boolean takesAllOf(String project) {
    Boolean matches =
        when == null
            ? Boolean.TRUE
            : when.test(variable -> variable.path().equals(Variable.PROJECT) ? project : null);
    boolean inPart = sample != null && Boolean.TRUE.equals(matches);
    return inPart ? null : matches;
  }
}
