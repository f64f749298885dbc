"""Use cases: commands, queries, the runner and the audit. Every transport shares them."""
