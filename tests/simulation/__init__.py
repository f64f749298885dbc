"""The real runner and SQLite store, under faults that a seed chooses."""
