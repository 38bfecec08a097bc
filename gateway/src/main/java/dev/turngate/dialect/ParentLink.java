package dev.turngate.dialect;

/** Where a span's parent is. Stored by position: add new values at the end. */
public enum ParentLink {
  /** The parent is in the same process, if the span has one. */
  LOCAL,
  /** The parent is in another process. */
  REMOTE,
  /** The parent is above several turns of the trace, so the span is the top of its own. */
  SHARED
}
