/** The MCP server, through which a coding agent reads sessions. Its tools call the API. */
package dev.turngate.mcp;
