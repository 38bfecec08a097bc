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
  LIFETIME,
  /** The streamed call of an earlier sibling, whose span ended when the stream opened. */
  EARLIER_CALL,
  /** A streamed call that began with the nearest span above that names a model. */
  END_OF_CALL,
  /** A call that another trace counts. */
  REPEAT,
  /** An agent that was made from logs. It has no usage, and lasts as long as the work below it. */
  OPEN_ENDED
}
