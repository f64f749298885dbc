"""Shared by the tests: a loopback model, a hall on a real file, and the installed command."""
