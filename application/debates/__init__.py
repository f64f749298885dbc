"""The handlers of commands that change a debate."""
