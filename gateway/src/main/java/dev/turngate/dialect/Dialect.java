package dev.turngate.dialect;

import java.util.List;

/**
 * One convention for describing agent work. A span may mix several, so each dialect sees every span
 * and returns at once if none of its marks is there. A dialect knows nothing of other spans.
 */
interface Dialect {
  void read(Reading span);

  /** Where its content is, the best place for each slot first. Read only when someone asks. */
  default List<Place> content() {
    return List.of();
  }
}
