package dev.turngate.store;

import dev.turngate.proto.StoreProto;
import java.util.Locale;

/**
 * What a turn's usage is divided by. An agent's figures are of the turns that it is the root of.
 * The others' are of calls.
 */
public enum Dimension {
  AGENT(StoreProto.TurnUsage.TURN_FIELD_NUMBER),
  MODEL(StoreProto.TurnUsage.MODELS_FIELD_NUMBER),
  TOOL(StoreProto.TurnUsage.TOOLS_FIELD_NUMBER),
  MCP_SERVER(StoreProto.TurnUsage.MCP_SERVERS_FIELD_NUMBER);

  final int field;

  Dimension(int field) {
    this.field = field;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
