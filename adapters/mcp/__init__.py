"""The MCP server: a thin translation of debate-hall-mcp's tools, and a few more."""
