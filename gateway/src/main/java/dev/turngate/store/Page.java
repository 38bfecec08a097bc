package dev.turngate.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some rows of a list, and whether more follow. */
public record Page<T>(List<T> rows, boolean hasMore) {
  /**
   * Which rows.
   *
   * @param after the id of the last row seen, or null for the first page
   */
  public record Query(int limit, boolean ascending, @Nullable String after) {
    /** The end of a statement whose last parameters are {@link #bounds}. */
    String sql() {
      return ascending
          ? " AND (position, id) > (?, ?) ORDER BY position, id LIMIT ?"
          : " AND (position, id) < (?, ?) ORDER BY position DESC, id DESC LIMIT ?";
    }

    /** One more row is asked for than is wanted, to learn whether more follow. */
    List<Object> bounds(@Nullable Long position) {
      if (after != null && position != null) {
        return List.of(position, after, limit + 1);
      }
      // To SQLite, any text is greater than every number.
      return ascending ? List.of(-1, "", limit + 1) : List.of("", "", limit + 1);
    }

    <T> Page<T> cut(List<T> rows) {
      return new Page<>(rows.subList(0, Math.min(limit, rows.size())), rows.size() > limit);
    }
  }
}
