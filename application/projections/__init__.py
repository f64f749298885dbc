"""The one interface of every projection, and keeping each up to date with the log."""
