"""Printing to the terminal."""
