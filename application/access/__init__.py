"""Authenticating remote callers by API key."""
