"""Checking the store against its log, and rebuilding what follows from the log."""
