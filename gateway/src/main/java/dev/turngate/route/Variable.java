package dev.turngate.route;

import java.util.Locale;

/** What a condition can read, each as {@code turn.} and its name. */
enum Variable {
  PROJECT(Kind.TEXT),
  SERVICE(Kind.TEXT),
  RESOURCE(Kind.MAP),
  SESSION(Kind.TEXT),
  METADATA(Kind.MAP),
  AGENT(Kind.TEXT),
  OUTCOME(Kind.TEXT),
  DURATION(Kind.DURATION),
  DURATION_MS(Kind.NUMBER),
  HAS_USAGE(Kind.FLAG),
  INPUT_TOKENS(Kind.NUMBER),
  OUTPUT_TOKENS(Kind.NUMBER),
  TOTAL_TOKENS(Kind.NUMBER),
  MODELS(Kind.LIST),
  TOOLS(Kind.LIST),
  MCP_SERVERS(Kind.LIST),
  ERROR_COUNT(Kind.NUMBER),
  COST(Kind.AMOUNT),
  COST_PARTIAL(Kind.FLAG),
  LOOPS(Kind.NUMBER),
  MODEL_TIME(Kind.DURATION),
  TOOL_TIME(Kind.DURATION);

  enum Kind {
    TEXT,
    NUMBER,
    AMOUNT,
    FLAG,
    DURATION,
    LIST,
    MAP
  }

  final Kind kind;
  final String path = "turn." + name().toLowerCase(Locale.ROOT);

  Variable(Kind kind) {
    this.kind = kind;
  }
}
