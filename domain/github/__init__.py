"""What may be published on GitHub, and what is taken from it."""
