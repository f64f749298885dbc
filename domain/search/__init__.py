"""Search rules: splitting text into words, and scoring matches."""
