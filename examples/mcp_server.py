"""An MCP server over stdio, with the one tool that every example's subagent uses."""

from mcp.server import MCPServer

FORECASTS = {"Lisbon": "sunny, 24 degrees", "Oslo": "sleet, 2 degrees"}

server = MCPServer("forecasts", log_level="WARNING")


@server.tool()
def get_forecast(city: str) -> str:
    """Get tomorrow's forecast for a city."""
    return FORECASTS.get(city, "no forecast")


if __name__ == "__main__":
    server.run()
