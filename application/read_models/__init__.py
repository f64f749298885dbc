"""The rows that each command keeps up to date, and the queries over them."""
