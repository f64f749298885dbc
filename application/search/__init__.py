"""Finding decisions again."""
