"""Checking a history against the rules."""
