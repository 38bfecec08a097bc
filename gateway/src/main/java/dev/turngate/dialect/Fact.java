package dev.turngate.dialect;

/** What a span can say in words. Stored by position: add new facts at the end. */
public enum Fact {
  SERVICE,
  SESSION_ID,
  TURN_ID,
  /** The span's id as sent, where that was no OTLP id. */
  SOURCE_SPAN_ID,
  AGENT_ID,
  AGENT_NAME,
  MODEL,
  PROVIDER,
  TOOL_NAME,
  TOOL_TYPE,
  TOOL_CALL_ID,
  MCP_SERVER,
  /** Why the span failed. */
  ERROR,
  /** The name of an agent, or {@link #ANY}, that must arrive before the turn is whole. */
  AWAITS_AGENT,
  /**
   * Names the run of an agent that the span is part of, for SDKs that mark no span as that agent. A
   * name that starts with another's is a run inside it.
   */
  RUN,
  /** The person whom the agent works for. */
  USER_ID,
  /** The id that the model's provider gave to the answer. */
  RESPONSE_ID,
  /** The kind of exception with which the span was stopped or paused on purpose. */
  CANCELLED_BY,
  /** What a span without a type does, as one of the five constants that follow. */
  ACTIVITY;

  public static final String RETRIEVAL = "retrieval";
  public static final String EMBEDDING = "embedding";
  public static final String WORKFLOW = "workflow";
  public static final String ANSWER = "answer";
  public static final String EVALUATION = "evaluation";

  public static final String ANY = "*";

  /** The {@link #TOOL_TYPE} of a call to an MCP server. */
  public static final String MCP_CALL = "mcp_call";
}
