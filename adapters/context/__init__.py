"""Reading the files, folders and patterns that a debate is given as context."""
