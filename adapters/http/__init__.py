"""The command API: Connect's unary JSON conventions on FastAPI routes."""
