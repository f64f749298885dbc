"""The vocabulary and files of debate-hall-mcp, which moothall replaces."""
