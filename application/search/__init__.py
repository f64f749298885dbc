"""Searching past decisions."""
