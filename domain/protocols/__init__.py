"""The built-in protocols. They are frozen values, and `rules.next_step` runs them all."""
