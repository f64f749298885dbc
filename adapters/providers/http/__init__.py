"""Models that are reached over HTTP, each through its SDK."""
