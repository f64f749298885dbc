"""Measuring debates against known answers."""
