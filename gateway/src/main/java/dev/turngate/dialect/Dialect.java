package dev.turngate.dialect;

/**
 * One convention for describing agent work. A span may mix several, so each dialect sees every span
 * and returns at once if none of its marks is there. A dialect knows nothing of other spans.
 */
interface Dialect {
  void read(Reading span);
}
