"""Counting ballots, and who dissented or changed their vote."""
