"""Models that are reached by running a local program."""
