package dev.turngate.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some rows of a list, and whether more follow. */
public record Page<T>(List<T> rows, boolean hasMore) {
  /** Where a row is in its list. */
  record Place(long position, String tiebreak) {}

  /**
   * Which rows.
   *
   * @param after the id of the last row seen, or null for the first page
   */
  public record Query(int limit, boolean ascending, @Nullable String after) {
    /** The end of a statement whose last parameters are {@link #bounds}. */
    String sql(String tiebreak) {
      return (after == null
              ? ""
              : " AND (position, %s) %s (?, ?)".formatted(tiebreak, ascending ? ">" : "<"))
          + " ORDER BY position %2$s, %1$s %2$s LIMIT ?"
              .formatted(tiebreak, ascending ? "ASC" : "DESC");
    }

    /** One more row is asked for than is wanted, to learn whether more follow. */
    List<Object> bounds(@Nullable Place last) {
      return last == null
          ? List.of(limit + 1)
          : List.of(last.position(), last.tiebreak(), limit + 1);
    }

    <T> Page<T> cut(List<T> rows) {
      return new Page<>(rows.subList(0, Math.min(limit, rows.size())), rows.size() > limit);
    }
  }
}
