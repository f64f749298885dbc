"""Checking a review's findings against the frozen context."""
