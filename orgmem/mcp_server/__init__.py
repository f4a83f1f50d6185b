"""The MCP front end: parses a tool call, calls `Memory`, and shapes the result for an agent."""
