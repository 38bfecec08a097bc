package dev.turngate.config;

/** What a node of a cluster does. A gateway on its own does all. */
public enum Role {
  RECEIVE,
  ASSEMBLE,
  EXPORT,
  API
}
