package dev.turngate.dialect;

import dev.turngate.otlp.Key;
import org.jspecify.annotations.Nullable;

/** OpenTelemetry's MCP conventions. They have no key for the server's name; senders add one. */
final class Mcp implements Dialect {
  private static final Key METHOD = Key.of("mcp.method.name");
  private static final Key[] SERVER =
      Key.all(
          "", "mcp.server.name", "mcp.server_label", "server_label", "anthropic.mcp.server.name");
  private static final String CALL = "tools/call";

  @Override
  public void read(Reading span) {
    String method = span.text(METHOD);
    if (CALL.equals(method)) {
      span.type(SpanType.TOOL);
      span.set(Fact.TOOL_TYPE, Fact.MCP_CALL);
      span.read(Fact.TOOL_NAME, GenAi.TOOL_NAME);
      span.set(Fact.TOOL_NAME, GenAi.nameAfter(CALL, span));
    } else if (method != null) {
      span.type(SpanType.OTHER); // Such as initialize and tools/list.
    }
    span.read(Fact.MCP_SERVER, SERVER);
  }

  /**
   * Coding agents name an MCP tool {@code mcp__SERVER__TOOL}, and its namespace {@code
   * mcp__SERVER}.
   */
  static void readPrefixedName(Reading span, @Nullable String name) {
    String[] parts = String.valueOf(name).split("__", 3);
    if (parts.length > 1 && parts[0].equals("mcp")) {
      span.set(Fact.MCP_SERVER, parts[1]);
    }
  }
}
