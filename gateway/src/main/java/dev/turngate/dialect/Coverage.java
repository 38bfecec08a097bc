package dev.turngate.dialect;

/** Which model calls a span's usage adds up. Stored by position: add new values at the end. */
public enum Coverage {
  /** The span's own call. It counts only if the span is a generation. */
  CALL,
  /** The calls below the span, without those of subagents. */
  OWN,
  /** Every call below the span. */
  SUBTREE,
  /** Calls of earlier turns too, so it says nothing about this one. */
  LIFETIME
}
