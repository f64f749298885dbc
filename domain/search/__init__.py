"""What counts as a word, and as a good match."""
