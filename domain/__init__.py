"""The rules of a debate. Nothing here does I/O, reads a clock or draws a random number."""
