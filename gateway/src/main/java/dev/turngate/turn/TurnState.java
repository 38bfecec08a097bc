package dev.turngate.turn;

/**
 * Whether a released turn still waits for its top span. It is stored by position, so add new states
 * at the end.
 */
public enum TurnState {
  /** The turn has its top, or the wait for it is over. */
  FINAL,
  /** The turn has no top, so its agent is unknown. */
  STALLED,
  /**
   * The turn's top has a remote parent, and it is not known yet whether that caller reports to this
   * gateway.
   */
  PROVISIONAL
}
